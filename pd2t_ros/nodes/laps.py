"""Laps as messages. What arrives is checked, since anyone's node may have sent it."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from pd2t_ros import msg
from pd2t_ros.errors import InputError
from pd2t_ros.limits import MOST_FACES, check_size
from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.views import View
from pd2t_ros.models.fits import PORTRAIT_PIXELS, Fit, Portrait, plain_fit
from pd2t_ros.nodes.builder import build
from pd2t_ros.stages.lap import Lap, Lesson, Start, Track

PROBE = 0  # the number of an empty lap that only tests whether the ring is whole
_FARTHEST = 1e6  # pixels


@dataclass
class Parcel:
    """A lap, and what travels with it for the publishers' sake."""

    lap: Lap
    header: Any
    picture: np.ndarray | None = None
    wants_picture: bool = False


def lap_message(parcel: Parcel) -> Any:
    lap = parcel.lap
    message = msg.Lap(
        header=parcel.header,
        number=lap.number,
        elapsed=lap.elapsed,
        width=lap.width,
        height=lap.height,
        wants_picture=parcel.wants_picture,
        tracks=[_track_message(track) for track in lap.tracks],
        dropped=[_track_message(track) for track in lap.dropped],
        starts=[_box_message(start.box) for start in lap.starts],
        run=lap.run,
        subjects=list(lap.subjects),
        names=list(lap.subjects.values()),
        lessons=[_sample_message(sample, subject) for subject, sample in lap.lessons],
    )
    if (image := lap.image) is not None:
        message.grey = build.array(
            image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        )
    if parcel.picture is not None:
        message.picture = build.array(parcel.picture)
    return message


def parcel_of(message: Any, mean_shape: np.ndarray) -> Parcel:
    """`mean_shape` is the model's mean shape."""
    width, height = message.width, message.height
    lap = Lap(message.number, message.elapsed, width, height, None, run=message.run)
    if lap.number == PROBE:
        return Parcel(lap, message.header)
    check_size(width, height)
    if not 0 < lap.elapsed < math.inf:
        raise InputError(f"elapsed is {lap.elapsed}; it must be above 0")
    if len(message.tracks) > 2 * MOST_FACES or len(message.subjects) != len(message.names):
        raise InputError(
            f"a lap needs a name for each subject, and {2 * MOST_FACES} tracks at most"
        )
    lap.tracks = [_track(each, mean_shape) for each in message.tracks]
    lap.dropped = [_track(each, mean_shape) for each in message.dropped]
    lap.starts = [Start(_box(each)) for each in message.starts]
    lap.subjects = dict(zip(message.subjects, message.names, strict=True))
    lap.lessons = [Lesson(each.subject, _sample(each, len(mean_shape))) for each in message.lessons]
    lap.image = _array(message, "grey", height, width) if message.grey else None
    colours = (3,) if len(message.picture) > width * height else ()
    picture = _array(message, "picture", height, width, *colours) if message.picture else None
    return Parcel(lap, message.header, picture, message.wants_picture)


def _box_message(box: Box) -> Any:
    return msg.Box(x=float(box.x), y=float(box.y), size=float(box.size), roll=float(box.roll))


def _sample_message(sample: Portrait, subject: int = -1) -> Any:
    return msg.Portrait(
        subject=subject, **{name: build.array(a) for name, a in sample._asdict().items()}
    )


def _track_message(track: Track) -> Any:
    view = track.view
    message = msg.Track(
        number=track.number,
        subject=-1 if track.subject is None else track.subject,
        box=_box_message(track.box),
        given=track.given,
        lost_for=track.lost_for,
        view=build.array(view.pixels),
        view_width=view.pixels.shape[1],
        view_x=float(view.x),
        view_y=float(view.y),
        view_step=float(view.step),
        confidence=track.confidence,
        accepted=track.accepted,
    )
    if track.fit:
        message.points, message.visibility = (
            build.array(track.fit.points),
            build.array(track.fit.visibility),
        )
        if track.fit.stated:
            message.uncertainty = build.array(track.fit.uncertainty)
    if track.sample:
        message.sample = _sample_message(track.sample)
    return message


def _array(message: Any, field: str, *shape: int) -> np.ndarray:
    values = np.asarray(getattr(message, field))
    if values.size != math.prod(shape) or not values.size:
        raise InputError(f"{field} has {values.size} values, not {' x '.join(map(str, shape))}")
    if values.dtype.kind == "f" and not np.abs(values).max() < _FARTHEST:
        raise InputError(f"{field} holds NaN, or a value far outside any image")
    return values.reshape(shape)


def _box(message: Any) -> Box:
    box = Box(message.x, message.y, message.size, message.roll)
    if not (sum(map(abs, box)) < _FARTHEST and box.size > 0):
        raise InputError(f"{box} must be finite, near the image, and of a size above 0")
    return box


def _sample(message: Any, count: int) -> Portrait:
    portrait = _array(message, "portrait", PORTRAIT_PIXELS, PORTRAIT_PIXELS)
    points = _array(message, "points", count, 2)
    if not np.ptp(points) or np.abs(points).max() > 2 * PORTRAIT_PIXELS:
        raise InputError("a sample's points must be spread over its portrait")
    return Portrait(portrait, points, _array(message, "visibility", count))


def _fit(message: Any, mean_shape: np.ndarray) -> Fit:
    count = len(mean_shape)
    fit = plain_fit(_array(message, "points", count, 2), mean_shape)
    if message.uncertainty:
        fit = fit._replace(uncertainty=np.abs(_array(message, "uncertainty", count)), stated=True)
    if message.visibility:
        fit = fit._replace(visibility=_array(message, "visibility", count).clip(0, 1))
    return fit


def _track(message: Any, mean_shape: np.ndarray) -> Track:
    width, place = max(message.view_width, 1), (message.view_x, message.view_y, message.view_step)
    if not (sum(map(abs, place)) < _FARTHEST and message.view_step > 0):
        raise InputError(
            f"view_x, view_y and view_step are {place}; they must be finite, and the step above 0"
        )
    pixels = _array(message, "view", len(message.view) // width, width)
    check_size(*np.maximum(pixels.shape[::-1], 4).tolist())
    if not (0 <= message.confidence <= 1 and message.lost_for >= 0):
        raise InputError("confidence must be 0 to 1, and lost_for 0 or more")
    return Track(
        message.number,
        _box(message.box),
        View(pixels, *place),
        None if message.subject < 0 else message.subject,
        message.given,
        message.lost_for,
        _fit(message, mean_shape) if message.points else None,
        message.confidence,
        message.accepted,
        _sample(message.sample, len(mean_shape)) if message.sample.portrait else None,
    )
