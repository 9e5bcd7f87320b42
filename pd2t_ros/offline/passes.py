"""All of PD²T: survey the clip, learn each subject from all of it, then detect and fit again."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from pd2t_ros.formats.annotations import Annotations
from pd2t_ros.maths.boxes import Box
from pd2t_ros.models.folder import Model
from pd2t_ros.offline.smoothing import smoothed
from pd2t_ros.offline.survey import Appearances, survey
from pd2t_ros.settings import Settings
from pd2t_ros.sources.frames import Frame, Tracked
from pd2t_ros.stages.lap import Start
from pd2t_ros.stages.method import method_of
from pd2t_ros.stages.refiner import camera_of
from pd2t_ros.stages.refiner.head import head_model
from pd2t_ros.tracker import Stages


def track_offline(
    frames: Callable[[], Iterator[Frame]],
    model: Model,
    settings: Settings,
    annotations: Annotations | None,
) -> Tracked:
    """`frames` is called once for each of the two passes."""
    subjects = survey(frames(), model, settings, annotations)
    fitted = _second_pass(frames(), subjects, model, settings)
    strength = settings.smoothing * method_of(settings).smoothing
    heads = [head_model(model) for _ in subjects]
    present: set[int] = set()
    for frame, faces in smoothed(fitted, model.markup, strength):
        camera = camera_of(frame.camera, frame.image.shape[1], frame.image.shape[0], settings)
        for index, face in enumerate(faces):
            if head := heads[face.id]:
                if face.id not in present:
                    head.restart()
                trusted = face.confidence >= settings.learn_confidence
                faces[index] = replace(
                    face,
                    pose=head.pose(
                        face.points, face.visibility, camera, settings.head_size, trusted
                    ),
                )
        present = {face.id for face in faces}
        yield frame, faces


def _second_pass(
    frames: Iterator[Frame], subjects: list[Appearances], model: Model, settings: Settings
) -> Tracked:
    stages, tables = (
        Stages(model, replace(settings, generic_detector=False, smoothing=0.0)),
        [np.zeros((0, 6))],
    )
    for subject in subjects:
        id, table = stages.detector.roster.introduce(subject.samples), subject.table
        stages.detector.roster.subjects[id].box = Box(*table[0, 1:].tolist())
        stages.refiner.models_of(id).study(subject.samples, settings.iterations)
        tables.append(np.c_[table, np.full(len(table), id)])
    hints = np.concatenate(tables)
    hints = hints[hints[:, 0].argsort(kind="stable")]
    numbers = np.ascontiguousarray(hints[:, 0])
    for frame in frames:
        first, last = numbers.searchsorted((frame.number, frame.number + 1))
        starts = [Start(Box(*box), int(id)) for _, *box, id in hints[first:last].tolist()]
        yield frame, stages.lap(frame.image, frame.seconds, starts).faces
