"""The report's pictures, as PNG or JPEG bytes."""

import io
from collections.abc import Iterator, Mapping
from contextlib import suppress

import cv2
import numpy as np
from matplotlib.figure import Figure

from pd2t_ros.errors import InputError
from pd2t_ros.evaluation.clips import Clip, Moment
from pd2t_ros.evaluation.metrics import LIMIT, auc, ced
from pd2t_ros.formats.overlay import in_colour
from pd2t_ros.maths.boxes import Box
from pd2t_ros.sources.recordings import open_source

_PIXELS, _MOST_MARKS = 220, 4000


def ced_plot(title: str, errors: Mapping[str, np.ndarray]) -> bytes:
    figure = Figure((4.8, 3.6), constrained_layout=True)
    axes = figure.subplots()
    lines = [axes.plot(*ced(each))[0] for each in errors.values()]
    axes.legend(
        lines,
        [f"{_plain(name[-32:])}: {auc(each):.3f}" for name, each in errors.items()],
        loc="lower right",
    )
    axes.set(
        title=_plain(title),
        xlabel="error over the diagonal",
        ylabel="share of faces",
        xlim=(0, LIMIT),
        ylim=(0, 1),
    )
    axes.grid(alpha=0.3)
    return _png(figure)


def timeline(clip: Clip) -> bytes:
    """Confidence in each id's colour, and below it the error, with failures along the top."""
    labelled = "error" in clip.columns
    figure = Figure((9.6, 1.4 + labelled), constrained_layout=True)
    rows = figure.subplots(1 + labelled, sharex=True, squeeze=False)[:, 0]
    frames, ids, confidence = (
        _thinned(np.array(clip.columns[name])) for name in ("claim_frame", "claim_id", "confidence")
    )
    rows[0].scatter(
        frames, np.nan_to_num(confidence, nan=1), 5, ids % 10, cmap="tab10", vmin=0, vmax=10
    )
    rows[0].set(ylabel="confidence", ylim=(0, 1.08))
    if labelled:
        frames, errors = np.array(clip.columns["label_frame"]), np.array(clip.columns["error"])
        for chosen, colour in ((errors <= LIMIT, "0.3"), (errors > LIMIT, "red")):
            rows[1].scatter(
                _thinned(frames[chosen]), _thinned(errors[chosen]).clip(0, LIMIT), 5, colour
            )
        rows[1].set(ylabel="error", ylim=(0, 1.08 * LIMIT))
    rows[-1].set(xlabel="frame")
    return _png(figure)


def worst_pictures(clip: Clip, moments: list[Moment]) -> Iterator[tuple[Moment, bytes]]:
    """Those that can be read from the clip's recording."""
    wanted = {moment.frame: moment for moment in moments if moment.frame}
    if clip.recording is None or not wanted:
        return
    with suppress(InputError):
        for frame in open_source(clip.recording, clip.part).frames():
            if moment := wanted.pop(frame.number, None):
                yield moment, _portrait(frame.image, moment)
            if not wanted:
                return


def _portrait(image: np.ndarray, moment: Moment) -> bytes:
    inks = ((moment.truth, (80, 255, 80)), (moment.claim, (60, 60, 255)))
    shapes = [(shape[~np.isnan(shape[:, 0])], ink) for shape, ink in inks if shape is not None]
    low, high = shapes[0][0].min(0), shapes[0][0].max(0)
    x, y = ((low + high) / 2).tolist()
    box = Box(x, y, 1.7 * max(*(high - low), 8))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    canvas = in_colour(
        cv2.warpAffine(image, box.to_image(_PIXELS), (_PIXELS, _PIXELS), flags=flags)
    )
    for shape, ink in shapes:
        for point in (16 * box.to_crop(shape, _PIXELS)).astype(int).tolist():
            cv2.circle(canvas, point, 20, ink, -1, cv2.LINE_AA, 4)
    return cv2.imencode(".jpg", canvas)[1].tobytes()


def _thinned(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // _MOST_MARKS + 1]


def _plain(text: str) -> str:
    return text.replace("$", r"\$").encode(errors="replace").decode()


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100)
    return buffer.getvalue()
