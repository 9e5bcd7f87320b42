"""Labels a clip from a few labelled frames, in any markup, with no trained model."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

import cv2
import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.faces import Face
from pd2t_ros.io.frames import Damaged, Frame, Tracked
from pd2t_ros.io.marks import Mark, Marks
from pd2t_ros.maths.procrustes import completed, mean_shape
from pd2t_ros.models.fits import Sample, plain_fit
from pd2t_ros.models.markup import Markup
from pd2t_ros.models.pictorial import Texture
from pd2t_ros.offline.own_subject import OwnSubject
from pd2t_ros.offline.smoothing import smoothed
from pd2t_ros.settings import Settings
from pd2t_ros.stages.lap import view_round

_MOST_SAMPLES, _SCENERY = 200, 24  # for each subject; and frames from which texture is learned
_LEAST_PIXELS = 8


class Labeller:
    def __init__(self, marks: Marks, settings: Settings) -> None:
        if marks.count < 3:
            raise InputError(
                f"{marks.path} has boxes or too few points; --model none needs 3 points or more"
            )
        self.markup, self._marks, self._settings = Markup(marks.count), marks, settings
        whole = [
            mark.points for mark in marks if np.ptp(mark.points, axis=0).max() >= _LEAST_PIXELS
        ]
        if not whole:
            raise InputError(
                f"{marks.path} needs one frame with every point labelled, {_LEAST_PIXELS} "
                "pixels across or more"
            )
        self._upright = mean_shape(np.array(whole))

    def label(self, frames: Callable[[], Iterator[Frame]]) -> Tracked:
        """`frames` is called once to learn from the labelled ones, and once to label the rest."""
        subjects = self._learn(frames())
        yield from smoothed(self._follow(frames(), subjects), self.markup, self._settings.smoothing)

    def _usable(self, mark: Mark) -> bool:
        known = mark.points[~np.isnan(mark.points[:, 0])]
        return len(known) >= 3 and np.ptp(known, axis=0).max() >= _LEAST_PIXELS

    def _learn(self, frames: Iterator[Frame]) -> dict[int, OwnSubject]:
        samples: dict[int, list[Sample]] = defaultdict(list)
        first: dict[int, np.ndarray] = {}
        scenery, count = list[np.ndarray](), 0
        gap = len(self._marks) // (_MOST_SAMPLES * len(self._marks.ids)) + 1
        with suppress(Damaged):  # the second pass meets it again
            for frame in frames:
                marks = [mark for mark in self._marks.at(frame.number) if self._usable(mark)]
                for mark in marks:
                    count += 1
                    if count % gap == 0 or mark.id not in samples:
                        fit = plain_fit(completed(mark.points, self._upright), self._upright)
                        fit = fit._replace(
                            visibility=np.isfinite(mark.points[:, 0]).astype(np.float32)
                        )
                        samples[mark.id].append(Sample.cut(view_round(frame.image, fit.box), fit))
                        first.setdefault(mark.id, fit.points)
                if marks and len(scenery) < _SCENERY:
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
            path, first_frame, last = self._marks.path, self._marks.first, self._marks.frames
            raise InputError(
                f"{path} labels frames {first_frame} to {last}, and none of them was read"
            )
        texture = Texture.learn(scenery, 4000 // len(scenery), np.random.default_rng(0))
        return {
            id: OwnSubject(each, first[id], self._upright, texture)
            for id, each in sorted(samples.items())
        }

    def _follow(self, frames: Iterator[Frame], subjects: dict[int, OwnSubject]) -> Tracked:
        for frame in frames:
            given, faces = {mark.id: mark for mark in self._marks.at(frame.number)}, []
            for id, subject in subjects.items():
                mark = given.get(id)
                if mark and self._usable(mark):
                    fit, confidence = (
                        subject.place(frame.image, completed(mark.points, self._upright)),
                        1.0,
                    )
                else:
                    fit, confidence = subject.follow(frame.image, self._settings)
                if mark:
                    shown = np.isfinite(mark.points[:, 0]).astype(np.float32)
                    faces.append(Face(id, mark.points, 1.0, shown, 0 * shown, fit.box, given=True))
                elif confidence >= self._settings.min_confidence:
                    faces.append(
                        Face(id, fit.points, confidence, fit.visibility, fit.uncertainty, fit.box)
                    )
            yield frame, faces
