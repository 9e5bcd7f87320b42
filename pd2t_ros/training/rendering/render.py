"""Renders a dressed head in a new pose, with a new expression."""

import cv2
import numpy as np

from pd2t_ros.models.blendshapes import BLINKS, NAMES
from pd2t_ros.training.example import Example
from pd2t_ros.training.rendering import acting, face_kit
from pd2t_ros.training.rendering.dressing import Head, pattern, ramp
from pd2t_ros.training.rendering.eyes import PIVOT, Eyes
from pd2t_ros.training.rendering.face_kit import FaceKit
from pd2t_ros.training.rendering.glasses import paint_glasses, random_glasses
from pd2t_ros.training.rendering.raster import FAR, rasterise, vertex_normals

PIXELS, _SCALE = 232, 8.6  # the latter in pixels a centimetre
_SIDES = "Right", "Left"  # the person's, in the picture's order
_HIDDEN_BY = 1.0  # centimetres
_NECK = 0, 4, 0  # the point on which the head turns
_PROFILE = 0.87  # the sine of the yaw past which the far outline is hidden
_OUTLINE_WEIGHT, _HIDDEN_WEIGHT = 0.5, 0.4
_WITH_GLASSES = 0.25  # share of the renders


class Renderer:
    def __init__(self, kit: FaceKit, eyes: list[list[int]], outline: list[int]) -> None:
        self._kit, self._eyes, self._outline = kit, eyes, outline
        self._lids = [ramp(kit.moved_by(f"eyeBlink{side}"), 0.1, 0.4) for side in _SIDES]
        self._eyeballs = np.zeros((len(kit.neutral), 2), np.float32)
        for index, part in enumerate(face_kit.EYEBALLS):
            self._eyeballs[part, index] = 1
        x, y, z = kit.neutral.T
        self._body = ramp(y + 0.5 * z, 4, 12)
        self._pattern_places = np.c_[np.abs(np.arctan2(x, -z)) / 3.2, (y + 15) / 35] * PIXELS

    def render(
        self, head: Head, act: acting.Act, background: np.ndarray, rng: np.random.Generator
    ) -> Example:
        """`background` is grey, and PIXELS square."""
        kit, (rotation, gaze, weights) = self._kit, act
        closures = weights[BLINKS].tolist()
        solid = kit.expressing(head.vertices, _shown(weights, rng))
        # No two people's pupils sit quite alike.
        aims = gaze + rng.normal(0, 0.025, 3) * [[1, 1, 0], [-1, 1, 0]]
        irises = solid[kit.pupils] + (0, 0, PIVOT + 0.2) + PIVOT * aims
        solid = self._turned(np.r_[solid, irises.astype(np.float32)], rotation, rng)
        nearness = rng.uniform(0, 1 / 45)
        seen = _projected(solid, nearness)

        values = self._values(head, solid, rotation, closures, rng)
        planes, depth = rasterise(seen, kit.triangles, values, PIXELS)
        image = _coloured(planes, depth, head, background, rng)
        marks = kit.landmarks(seen, rotation)
        points, visible = seen[marks, :2], self._visible(seen[marks], depth, rotation)
        eyes, gaze = Eyes(head.skin_colour, _SCALE, rng), rotation @ gaze
        for index, ring in enumerate(self._eyes):
            eyes.paint(image, planes[index - 2], seen[index - 2], gaze)
            if visible[ring].all():
                eyes.paint_lashes(image, points[ring[: len(ring) // 2 + 1]], closures[index])
        if rng.random() < _WITH_GLASSES:
            wires = (random_glasses(kit, head.vertices, rng) - irises[-1]) @ rotation.T + solid[-1]
            paint_glasses(image, _projected(wires, nearness), depth, rng)
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.5, 0.9))
        trust = np.where(visible, 1, _HIDDEN_WEIGHT)
        trust[self._outline] *= _OUTLINE_WEIGHT
        pixels = cv2.convertScaleAbs(image)
        return Example(pixels, points, trust, visible * 1.0, seen[-2:, :2], gaze[:2], weights)

    def _turned(
        self, solid: np.ndarray, rotation: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """The shoulders turn less than the head. The face's middle comes to the origin."""
        body, solid = acting.body_rotation(rng, rotation), solid - np.array(_NECK, np.float32)
        turned = solid @ rotation.T
        turned[:-2] += self._body[:, None] * (solid[:-2] @ body.T - turned[:-2])
        return np.asarray(turned - turned[self._kit.marks].mean(0))

    def _values(
        self,
        head: Head,
        solid: np.ndarray,
        rotation: np.ndarray,
        closures: list[float],
        rng: np.random.Generator,
    ) -> np.ndarray:
        """What each vertex hands to its pixels, in the order in which `_coloured` takes them."""
        lamp, ambient = rng.normal((0, -0.5, -1), 0.6), rng.uniform(0.35, 0.9)
        lamp = (lamp / np.linalg.norm(lamp)).astype(np.float32)
        normals = vertex_normals(solid, self._kit.triangles)[:-2]
        light = ambient + 1.35 * (1 - ambient) * np.maximum(normals @ lamp, 0)
        mouth = face_kit.MOUTH
        behind_lips = self._kit.neutral[mouth, 2] + 10.8
        light[mouth] *= np.exp(-behind_lips * rng.uniform(0.25, 0.9))
        light[mouth] *= 0.45 + 0.55 * np.abs(normals[mouth] @ rotation[:, 2])
        # A shut lid shows skin that the photograph's open eye hid.
        lids = (closures[0] * self._lids[0] + closures[1] * self._lids[1]) * rng.uniform(0.6, 1)
        share = head.from_photograph * (1 - lids)
        return np.column_stack(
            [
                head.places,
                self._pattern_places,
                head.patterned,
                light * share,
                (light * (1 - share))[:, None] * head.colours,
                light[:, None] * self._eyeballs,
            ]
        ).astype(np.float32)

    def _visible(self, marks: np.ndarray, depth: np.ndarray, rotation: np.ndarray) -> np.ndarray:
        columns, rows = marks[:, :2].round().clip(0, PIXELS - 1).astype(int).T
        visible: np.ndarray = marks[:, 2] < depth[rows, columns] + _HIDDEN_BY
        sides = np.sign(self._kit.neutral[self._kit.marks[self._outline], 0])
        visible[self._outline] = sides * rotation[2, 0] < _PROFILE
        return visible


def _projected(solid: np.ndarray, nearness: float) -> np.ndarray:
    """Pixels and depth, for a camera that is 1 / `nearness` centimetres away."""
    zoom = _SCALE / (1 + solid[..., 2:] * np.float32(nearness))
    pixels = solid[..., :2] * zoom + np.float32((PIXELS - 1) / 2)
    return np.concatenate([pixels, solid[..., 2:]], -1)


def _shown(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The shapes to apply. Eyes differ in how wide they rest, and a lid cannot shut twice."""
    shown, droop = weights.copy(), max(rng.normal(0.05, 0.15), 0)
    for side in _SIDES:
        blink, squint, down, up = (
            NAMES.index(f"eye{name}{side}") for name in ("Blink", "Squint", "LookDown", "LookUp")
        )
        shown[[down, up]] *= 0.7 * (1 - weights[blink])
        shown[blink] += droop * (1 - weights[blink]) * (1 - weights[down])
        shown[blink] *= 1 - 0.25 * weights[squint]
    return shown


def _coloured(
    planes: np.ndarray, depth: np.ndarray, head: Head, behind: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    x, y, pattern_x, pattern_y, patterned, lit_share, *colour = planes[:-2]
    photograph = cv2.remap(head.photograph, x, y, cv2.INTER_LINEAR)
    lines = cv2.remap(pattern(behind.T, rng), pattern_x, pattern_y, cv2.INTER_LINEAR)
    gain, behind = 1 + patterned * (lines - 1), behind * (depth == FAR)
    channels = [
        photograph[..., k] * lit_share + colour[k] * gain + behind * tint
        for k, tint in enumerate(rng.uniform(0.7, 1, 3).astype(np.float32))
    ]
    return np.asarray(cv2.merge(channels))
