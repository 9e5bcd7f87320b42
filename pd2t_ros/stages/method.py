"""The schedules and sizes that a preset fixes."""

from typing import NamedTuple

from pd2t_ros.models.aam import AamDesign
from pd2t_ros.settings import Settings


class Method(NamedTuple):
    aam: AamDesign = AamDesign()
    samples: int = 32  # kept for each subject
    pictorial_memory: int = 60
    first_lesson: int = 1  # frames that a subject is watched before any learning
    lesson_gaps: tuple[int, int] = (3, 20)  # frames between lessons: at first, and in the end
    lesson_size: int = 1
    detect_always: bool = False
    svm: bool = False
    smoothing: float = 1.0


_DEFAULT = Method()
_PAPER = Method(
    aam=AamDesign(sides=(17, 11), generic_modes=6),
    samples=30,
    pictorial_memory=200,
    first_lesson=100,
    lesson_gaps=(30, 30),
    lesson_size=6,
    detect_always=True,
    svm=True,
    smoothing=0.0,
)


def method_of(settings: Settings) -> Method:
    return _PAPER if settings.preset == "paper" else _DEFAULT
