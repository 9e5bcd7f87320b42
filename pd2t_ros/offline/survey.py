"""The first pass: who is in the clip, where on each frame, and their best samples."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.formats.annotations import Annotations
from pd2t_ros.maths.boxes import Box, box_around, box_of
from pd2t_ros.models.fits import Portrait
from pd2t_ros.models.folder import Model
from pd2t_ros.models.identity import Signer, unit
from pd2t_ros.settings import Settings
from pd2t_ros.sources.frames import Damaged, Frame
from pd2t_ros.stages.lap import Lap, Start
from pd2t_ros.tracker import Stages

_SAME_SUBJECT = 0.42  # between the mean signatures of two tracks


def laps_of(
    frames: Iterator[Frame], model: Model, settings: Settings, annotations: Annotations | None
) -> Iterator[tuple[Frame, Lap, Stages]]:
    """Run the stages over the frames, starting tracks wherever there are `annotations`."""
    stages, met = Stages(model, settings), False
    for frame in frames:
        here = annotations.at(frame.number) if annotations else []
        starts = [
            Start(box) for annotation in here if (box := _box(annotation.points, model.mean_shape))
        ]
        met |= bool(here)
        yield frame, stages.lap(frame.image, frame.seconds, starts, frame.camera), stages
    if annotations and not met:
        raise InputError(
            f"{annotations.path} labels frames {annotations.first} to {annotations.frames}, and none of them was read"
        )


def _box(points: np.ndarray, mean_shape: np.ndarray) -> Box | None:
    """From the model's markup, any other markup, or a box's corners."""
    known = points[~np.isnan(points[:, 0])]
    sides = np.ptp(known, axis=0)
    if sides.min() < 2:
        return None
    return (
        box_around(known, mean_shape)
        if len(known) == len(mean_shape)
        else box_of(*known.min(0), *sides)
    )


@dataclass
class Appearances:
    """One subject's part in the clip."""

    samples: list[Portrait] = field(default_factory=list)
    rows: "array[float]" = field(default_factory=lambda: array("d"))  # frame, then box

    @property
    def table(self) -> np.ndarray:
        return np.array(self.rows).reshape(-1, 5)


def survey(
    frames: Iterator[Frame], model: Model, settings: Settings, annotations: Annotations | None
) -> list[Appearances]:
    """The subjects, in the order in which they first appear."""
    online = replace(settings, mode="online", refiner="none", smoothing=0.0)
    subjects: dict[int, Appearances] = defaultdict(Appearances)
    nameless: dict[int, list[float]] = {}  # the rows of tracks that still await their id
    with suppress(Damaged):  # the second pass meets it again
        for frame, lap, stages in laps_of(frames, model, online, annotations):
            nameless = {track.number: nameless.get(track.number, []) for track in lap.tracks}
            for track in lap.tracks:
                if not (track.accepted and track.fit and track.sample):
                    nameless[track.number] = []
                    continue
                nameless[track.number] += [frame.number, *track.fit.box]
                if track.subject is not None:
                    seen = subjects[track.subject]
                    seen.rows.extend(nameless.pop(track.number))
                    stored = stages.detector.roster.subjects[track.subject].samples
                    trusted = (
                        [track.sample] if track.confidence >= settings.learn_confidence else []
                    )
                    seen.samples = stored or seen.samples or trusted
    return _joined([each for each in subjects.values() if each.samples], model.signer)


def _joined(subjects: list[Appearances], signer: Signer) -> list[Appearances]:
    """Two who look alike and are never seen together are one."""
    kept: list[Appearances] = []
    signatures: list[np.ndarray] = []
    for subject in sorted(subjects, key=lambda each: each.rows[0]):
        signature = unit(np.sum([signer.sign(sample) for sample in subject.samples], 0))
        likeness = [
            float(signature @ other) - signer.familiarity(signature) for other in signatures
        ]
        for index in np.argsort(likeness)[::-1]:
            other = kept[index]
            if (
                likeness[index] > _SAME_SUBJECT
                and not np.isin(subject.table[:, 0], other.table[:, 0]).any()
            ):
                other.rows.extend(subject.rows)
                other.samples = [*other.samples, *subject.samples]
                break
        else:
            kept.append(subject)
            signatures.append(signature)
    return kept
