"""What a mode and a preset mean for the stages, which know neither."""

from dataclasses import dataclass, field, replace

from pd2t_ros.models.aam import AamDesign
from pd2t_ros.settings import Settings


@dataclass(frozen=True)
class Method:
    learns: bool = True  # or else a person is only their track, unless they were loaded
    aam: AamDesign = field(default_factory=AamDesign)
    gallery_size: int = 32  # samples
    pictorial_memory: int = 60  # samples
    sample_gaps: tuple[float, float] = (0.09, 0.65)  # seconds: on a new track, and on an old one
    batches: tuple[int, int] = (1, 1)  # samples that a model waits for: at first, and then
    detect_always: bool = False  # or else only when someone is lost or in doubt
    svm: bool = False
    smoothing: float = 1.0

    def has_batch(self, learned: int, version: int) -> bool:
        """Whether a model that has `learned` one version of a gallery should learn this one."""
        first, later = self.batches
        return version >= first and version - learned >= later


# PD²T learns after 100 frames, and then from six samples in every 30.
_PAPER = Method(
    aam=AamDesign(sides=(17, 11), generic_modes=6),
    gallery_size=30,
    pictorial_memory=200,
    sample_gaps=(0.16, 0.16),
    batches=(20, 6),
    detect_always=True,
    svm=True,
    smoothing=0.0,
)


def method_of(settings: Settings) -> Method:
    method = _PAPER if settings.preset == "paper" else Method()
    return replace(method, learns=settings.mode != "generic")
