"""The config file of `pd2t train`."""

from dataclasses import dataclass, field
from typing import Any

from pd2t_ros.models.markup import Markup


@dataclass(frozen=True)
class Data:
    """Glob patterns and paths under the data folder."""

    labelled: list[str]
    backgrounds: list[str]
    unlabelled: list[str] = field(default_factory=list)
    teacher: str | None = None
    scenes: str | None = None
    profiles: list[str] = field(default_factory=list)
    profile_points: list[Any] = field(default_factory=list)
    profile_hidden: list[int] = field(default_factory=list)
    not_backgrounds: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Augmentation:
    eyes: list[list[int]] = field(default_factory=list)
    covers: list[list[int]] = field(default_factory=list)


@dataclass(frozen=True)
class Steps:
    localiser: int = 20000
    detector: int = 6000
    evaluator: int = 6000


@dataclass(frozen=True)
class Recipe:
    name: str
    markup: Markup
    data: Data
    seed: int = 0
    terms: str = "Not stated."
    credits: list[str] = field(default_factory=list)
    augmentation: Augmentation = field(default_factory=Augmentation)
    steps: Steps = field(default_factory=Steps)
