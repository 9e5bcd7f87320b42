"""One frame's trip through the stages."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pd2t_ros.camera import Camera
from pd2t_ros.faces import Face
from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.views import View, grey_region
from pd2t_ros.models.fits import PORTRAIT_MARGIN, Fit, Portrait

_ROOM = 0.55  # boxes by which a track's pixels are wider than its portrait, so that it can move
SAME_PLACE = 0.35  # two boxes this near are on one face


@dataclass(eq=False)
class Track:
    """A box being followed. Its fit and verdict are the previous lap's, until renewed."""

    number: int
    box: Box
    view: View
    subject: int | None = None
    given: bool = False  # started from a user's box, so followed for a while even with no face
    lost_for: float = 0.0  # seconds since a fit was accepted
    fit: Fit | None = None
    confidence: float = 0.0
    accepted: bool = False
    sample: Portrait | None = None  # from the latest accepted fit


class Start(NamedTuple):
    box: Box
    subject: int | None = None  # who it is, if that is known


class Lesson(NamedTuple):
    subject: int
    sample: Portrait


@dataclass
class Lap:
    number: int
    elapsed: float  # seconds since the previous lap
    width: int
    height: int
    image: np.ndarray | None  # BGR or grey; only the detector needs all of it
    tracks: list[Track] = field(default_factory=list)
    starts: list[Start] = field(default_factory=list)
    run: str = ""  # names the detector that issued the ids
    subjects: dict[int, str] = field(default_factory=dict)  # the living ones, and their names
    lessons: list[Lesson] = field(default_factory=list)
    dropped: list[Track] = field(default_factory=list)  # since the previous lap
    camera: Camera | None = None
    depth: np.ndarray | None = None  # aligned; metres, or millimetres as whole numbers
    faces: list[Face] = field(default_factory=list)


def view_round(image: np.ndarray, box: Box) -> View:
    side = box.size * (
        PORTRAIT_MARGIN * (abs(math.cos(box.roll)) + abs(math.sin(box.roll))) + _ROOM
    )
    view = grey_region(image, box.x, box.y, side, side, box.size / 120)
    if image.ndim == 2:  # a track outlives the frame, whose memory the camera may use again
        view.pixels = view.pixels.copy()
    return view
