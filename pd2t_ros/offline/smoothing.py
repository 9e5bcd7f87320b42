"""Smooths both ways in time, holding only a few frames."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.faces import Face
from pd2t_ros.maths.boxes import as_complex, as_points
from pd2t_ros.maths.compiled import kernel
from pd2t_ros.maths.motion import belief, gaps_of, keep_gaps, similarity_between
from pd2t_ros.models.markup import Markup
from pd2t_ros.sources.frames import Frame, Tracked

_REACH, _SPREAD = 4, 2.2  # frames
_SHIFT, _TURN, _BEND, _GAP = 0.15, 0.9, 1.0, 0.25  # each change's noise, in uncertainties


def smoothed(tracked: Tracked, markup: Markup, strength: float) -> Tracked:
    if not strength:
        yield from tracked
        return
    past: deque[list[Face]] = deque(maxlen=_REACH)
    ahead: deque[tuple[Frame, list[Face]]] = deque()
    openings = markup.opening_pairs()

    def released(keep: int) -> Tracked:
        while len(ahead) > keep:
            frame, faces = ahead.popleft()
            sides = past, [later for _, later in ahead]
            yield frame, [_smooth(face, sides, strength, openings) for face in faces]
            past.appendleft(faces)

    try:
        for item in tracked:
            ahead.append(item)
            yield from released(_REACH)
    except InputError:  # a damaged recording's last frames are still good
        yield from released(0)
        raise
    yield from released(0)


def _neighbours(face: Face, side: Sequence[list[Face]]) -> Iterator[Face]:
    """The same track on the nearest frames, up to the first break."""
    for faces in side:
        same = next((each for each in faces if each.track == face.track), None)
        if (
            same is None
            or same.box.distance(face.box) > 1
            or (same.given and np.isnan(same.points).any())
        ):
            return
        yield same


def _smooth(
    face: Face, sides: Sequence[Sequence[list[Face]]], strength: float, openings: np.ndarray
) -> Face:
    # Pairs, one from each side, so that steady motion cancels.
    pairs = list(zip(*(_neighbours(face, side) for side in sides), strict=False))
    if face.given or not pairs:
        return face
    others = as_complex(np.array([each.points for pair in pairs for each in pair]))
    return replace(
        face,
        points=as_points(
            _blend(as_complex(face.points), others, strength * face.uncertainty, openings)
        ),
    )


@kernel
def _blend(
    own: np.ndarray, others: np.ndarray, noise: np.ndarray, openings: np.ndarray
) -> np.ndarray:
    """Each neighbour is carried onto this frame, and counts the less the more it still differs."""
    own_gaps, usual = gaps_of(own, openings), noise.mean()
    sums, weights = own.copy(), np.ones(len(own))
    gap_sums, gap_weights = own_gaps.copy(), np.ones(len(own_gaps))
    for index in range(len(others)):
        other, nearness = others[index], np.exp(-0.5 * ((index // 2 + 1) / _SPREAD) ** 2)
        centre, shift, turn, radius = similarity_between(other, own, noise)
        moved = shift * belief(abs(shift), _SHIFT * usual)
        turned = turn * belief(abs(turn) * radius, _TURN * usual)
        for point in range(len(own)):
            arm = other[point] - centre
            bend = abs(other[point] + shift + turn * arm - own[point])
            weight = nearness * (1 - belief(bend, _BEND * noise[point]))
            sums[point] += weight * (other[point] + moved + turned * arm)
            weights[point] += weight
        gaps = gaps_of(other, openings) * (1 + turn)
        for gap in range(len(gaps)):
            weight = (
                nearness
                * (1 - belief(abs(gaps[gap] - own_gaps[gap]), _GAP * noise[openings[gap, 0]])) ** 2
            )
            gap_sums[gap] += weight * gaps[gap]
            gap_weights[gap] += weight
    points: np.ndarray = sums / weights
    keep_gaps(points, gap_sums / gap_weights, openings)
    return points
