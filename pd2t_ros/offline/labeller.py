"""Labels a clip from a few labelled frames, in any markup, with no trained model."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

import cv2
import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.faces import Face
from pd2t_ros.formats.annotations import Annotation, Annotations
from pd2t_ros.maths.procrustes import completed, procrustes_mean
from pd2t_ros.models.fits import Portrait, plain_fit
from pd2t_ros.models.markup import Markup
from pd2t_ros.models.pictorial import Texture
from pd2t_ros.offline.own_subject import OwnSubject
from pd2t_ros.offline.smoothing import smoothed
from pd2t_ros.settings import Settings
from pd2t_ros.sources.frames import Damaged, Frame, Tracked
from pd2t_ros.stages.lap import view_round

_MOST_SAMPLES, _SCENERY = 200, 24  # for each subject; and frames from which texture is learned
_LEAST_PIXELS = 8


class Labeller:
    def __init__(self, annotations: Annotations, settings: Settings) -> None:
        if annotations.count < 3:
            raise InputError(
                f"{annotations.path} has boxes or too few points; "
                "--model none needs 3 points or more"
            )
        if annotations.unclear_frame:
            raise InputError(
                f"{annotations.path} has several faces with no id, and their places do not tell "
                f"who is who in frame {annotations.unclear_frame}; give each a track_id or face_id"
            )
        self.markup, self._annotations, self._settings = (
            Markup(annotations.count),
            annotations,
            settings,
        )
        whole = [
            annotation.points
            for annotation in annotations
            if np.ptp(annotation.points, axis=0).max() >= _LEAST_PIXELS
        ]
        if not whole:
            raise InputError(
                f"{annotations.path} needs one frame with every point labelled, {_LEAST_PIXELS} "
                "pixels across or more"
            )
        self._mean_shape = procrustes_mean(np.array(whole))

    def label(self, frames: Callable[[], Iterator[Frame]]) -> Tracked:
        """`frames` is called once to learn from the labelled ones, and once to label the rest."""
        subjects = self._learn(frames())
        yield from smoothed(self._follow(frames(), subjects), self.markup, self._settings.smoothing)

    def _usable(self, annotation: Annotation) -> bool:
        known = annotation.points[~np.isnan(annotation.points[:, 0])]
        return len(known) >= 3 and np.ptp(known, axis=0).max() >= _LEAST_PIXELS

    def _learn(self, frames: Iterator[Frame]) -> dict[int, OwnSubject]:
        samples: dict[int, list[Portrait]] = defaultdict(list)
        first: dict[int, np.ndarray] = {}
        scenery, seen = list[np.ndarray](), 0
        gap = len(self._annotations) // (_MOST_SAMPLES * len(self._annotations.ids)) + 1
        with suppress(Damaged):  # the second pass meets it again
            for frame in frames:
                annotations = [
                    annotation
                    for annotation in self._annotations.at(frame.number)
                    if self._usable(annotation)
                ]
                for annotation in annotations:
                    seen += 1
                    if seen % gap == 0 or annotation.id not in samples:
                        fit = plain_fit(
                            completed(annotation.points, self._mean_shape), self._mean_shape
                        )
                        fit = fit._replace(
                            visibility=np.isfinite(annotation.points[:, 0]).astype(np.float32)
                        )
                        samples[annotation.id].append(
                            Portrait.cut(view_round(frame.image, fit.box), fit)
                        )
                        first.setdefault(annotation.id, fit.points)
                if annotations and len(scenery) < _SCENERY:
                    image = (
                        frame.image
                        if frame.image.ndim == 2
                        else cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY)
                    )
                    scenery += [
                        cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
                        for side in (96, 192)
                    ]
        if not samples:
            path, first_frame, last = (
                self._annotations.path,
                self._annotations.first,
                self._annotations.frames,
            )
            raise InputError(
                f"{path} labels frames {first_frame} to {last}, and none of them was read"
            )
        texture = Texture.learn(scenery, 4000 // len(scenery), np.random.default_rng(0))
        return {
            id: OwnSubject(each, first[id], self._mean_shape, texture)
            for id, each in sorted(samples.items())
        }

    def _follow(self, frames: Iterator[Frame], subjects: dict[int, OwnSubject]) -> Tracked:
        numbers, tracks = count(), dict[int, int]()
        for frame in frames:
            given = {each.id: each for each in self._annotations.at(frame.number)}
            found = (self._face(id, each, frame, given.get(id)) for id, each in subjects.items())
            faces = [face for face in found if face]
            tracks = {f.id: tracks[f.id] if f.id in tracks else next(numbers) for f in faces}
            yield frame, [replace(face, track=tracks[face.id]) for face in faces]

    def _face(
        self, id: int, subject: OwnSubject, frame: Frame, given: Annotation | None
    ) -> Face | None:
        if given and self._usable(given):
            fit = subject.place(frame.image, completed(given.points, self._mean_shape))
        else:
            fit, confidence = subject.follow(frame.image, self._settings)
        if given:
            shown = np.isfinite(given.points[:, 0]).astype(np.float32)
            return Face(id, given.points, 1.0, shown, 0 * shown, fit.box, given=True)
        if confidence < self._settings.min_confidence:
            return None
        return Face(id, fit.points, confidence, fit.visibility, fit.uncertainty, fit.box)
