"""The config file of `pd2t train`."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.models.manifest import NEWCOMER_ODDS
from pd2t_ros.models.markup import Markup
from pd2t_ros.sources.frames import natural_order
from pd2t_ros.sources.pictures import SUFFIXES
from pd2t_ros.training.labelled import find_labels


@dataclass(frozen=True)
class Data:
    """Glob patterns and paths under the data folder."""

    labelled: list[str] = field(default_factory=list)
    labels: str | None = None  # COCO or CSV; without it, a .pts lies beside each picture
    backgrounds: list[str] = field(default_factory=list)  # without them, the pictures' own
    unlabelled: list[str] = field(default_factory=list)
    aimed: list[str] = field(default_factory=list)  # of those: the name ends in tilt and pan
    teacher: str | None = None  # Face Landmarker's .task file
    # Without labelled pictures to learn the markup from: its points among the mesh's vertices.
    teacher_points: list[Any] = field(default_factory=list)
    box_teacher: str | None = None  # YuNet's .onnx file
    gaze_teacher: str | None = None  # the folder of Intel's gaze and head pose networks
    second_teacher: str | None = None  # a model of the same markup, which also has a say
    scenes: str | None = None
    profiles: list[str] = field(default_factory=list)
    profile_points: list[Any] = field(default_factory=list)
    profile_hidden: list[int] = field(default_factory=list)
    not_backgrounds: list[str] = field(default_factory=list)
    shares: dict[str, float] = field(default_factory=dict)  # of training, for some of its groups


@dataclass(frozen=True)
class Augmentation:
    eyes: list[list[int]] = field(default_factory=list)
    lips: list[int] = field(default_factory=list)
    covers: list[list[int]] = field(default_factory=list)


@dataclass(frozen=True)
class Relief:
    """What 2D labels leave open of the 3D head."""

    depth: float = 1.0  # outline points slide as the head turns, which makes it seem too deep
    nod: float = 0.0  # degrees by which the usual pose of the pictures looks down
    jaw: list[int] = field(default_factory=list)  # points that slide along it as the mouth opens


@dataclass(frozen=True)
class Steps:
    localiser: int = 20000
    detector: int = 6000
    evaluator: int = 6000


@dataclass(frozen=True)
class FaceSet:
    pictures: list[str]
    share: float = 1.0  # of the faces that training draws
    person_folder: int = 0  # 1 if a picture's folder names its person, 2 if the one above does


@dataclass(frozen=True)
class EmbedderRecipe:
    teacher: str  # the .xml of Intel's face-reidentification-retail-0095
    faces: list[FaceSet]
    steps: int = 20000
    even: float = 0.1  # the score at which one person is as likely as two look-alikes


@dataclass(frozen=True)
class VerifierRecipe:
    faces: list[str]  # pictures of one person each; data.scenes and data.backgrounds are used too
    steps: int = 8000


@dataclass(frozen=True)
class DetailRecipe:
    """The network for eyes and mouth. It takes the eyes and the inner lips from `augmentation`."""

    points: list[int]  # those that it places: the eyes' and all of the mouth's
    steps: int = 30000


@dataclass(frozen=True)
class HeadsRecipe:
    """Rendered heads, which wear the faces of the model-labelled pictures."""

    folder: str  # ICT-FaceKit's FaceXModel
    vertices: list[int]  # the kit's vertex for each point of the markup
    outline: list[int]  # the points that slide to the face's edge as it turns
    count: int = 40000


@dataclass(frozen=True)
class Recipe:
    name: str
    markup: Markup
    data: Data
    seed: int = 0
    newcomer_odds: float = NEWCOMER_ODDS
    terms: str = "Not stated."
    credits: list[str] = field(default_factory=list)
    augmentation: Augmentation = field(default_factory=Augmentation)
    relief: Relief = field(default_factory=Relief)
    steps: Steps = field(default_factory=Steps)
    heads: HeadsRecipe | None = None
    detail: DetailRecipe | None = None
    verifier: VerifierRecipe | None = None
    embedder: EmbedderRecipe | None = None

    def __post_init__(self) -> None:
        if self.data.unlabelled and not self.data.teacher:
            raise InputError("data.unlabelled needs data.teacher to label them")
        for name in ("teacher_points", "profile_points"):
            if len(getattr(self.data, name)) not in (0, self.markup.points):
                raise InputError(f"data.{name} must give {self.markup.points} points")
        has_rings = len(self.augmentation.eyes) == 2 and self.augmentation.lips
        if (self.heads or self.detail) and not (has_rings and self.markup.mirror):
            raise InputError("heads and detail need augmentation.eyes and lips, and markup.mirror")
        if self.detail and not (self.data.teacher and self.markup.blendshapes):
            raise InputError("detail needs data.teacher and markup.blendshapes")
        if self.heads and len(self.heads.vertices) != self.markup.points:
            raise InputError(f"heads.vertices must name {self.markup.points} vertices")
        if self.embedder and not self.markup.five_points:
            raise InputError("embedder needs markup.five_points")
        if self.verifier and not (self.data.backgrounds or self.data.scenes):
            raise InputError("verifier needs data.backgrounds or data.scenes")

    def mouth_points(self) -> list[int]:
        """Those that the detail network places, less the eyes'."""
        eyes = {point for ring in self.augmentation.eyes for point in ring}
        return [point for point in self.detail.points if point not in eyes] if self.detail else []


def chosen_points(rules: list[Any], points: np.ndarray) -> np.ndarray:
    """A rule is an index into `points`, or [a, b, t] for the place t of the way from a to b."""
    whole = (rule if isinstance(rule, list) else [rule, rule, 0] for rule in rules)
    return np.array([(1 - t) * points[a] + t * points[b] for a, b, t in whole])


def find_files(root: Path, patterns: list[str]) -> list[Path]:
    """Pictures; a pattern that names a folder gives all that lie under it."""
    found = []
    for pattern in patterns:
        matches = (root / pattern).rglob("*") if (root / pattern).is_dir() else root.glob(pattern)
        pictures = [
            path for path in matches if path.suffix.lower() in SUFFIXES and path.name[0] != "."
        ]
        if not pictures:
            raise InputError(f"no picture matches {root / pattern}")
        found += sorted(pictures, key=natural_order)
    return found


def find_backgrounds(root: Path, data: Data) -> list[Path]:
    unwanted = set(find_files(root, data.not_backgrounds))
    return [path for path in find_files(root, data.backgrounds) if path not in unwanted]


def recipe_for_folder(folder: Path, labels: Path | None, mirror: str, name: str) -> Recipe:
    if not re.fullmatch(r"(\s*\d+\s*-\s*\d+\s*(,|$))*", mirror):
        raise InputError(f"--mirror is {mirror}; give pairs of points, such as 0-1,3-8")
    pairs = [[int(left), int(right)] for left, right in re.findall(r"(\d+)\s*-\s*(\d+)", mirror)]
    _, points = find_labels(find_files(folder, ["."]), labels)[0]
    return Recipe(
        name, Markup(len(points), pairs), Data(["."], str(labels.absolute()) if labels else None)
    )
