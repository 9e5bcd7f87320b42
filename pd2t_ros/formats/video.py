"""Writes video files, through PyAV."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

_TICK, _LEAST_TICKS = Fraction(1, 90000), 90


class VideoWriter:
    """H.264 at the frames' own times, in fragments, so that a killed run leaves it readable."""

    def __init__(self, path: Path) -> None:
        fragments = (
            {"movflags": "frag_keyframe+empty_moov"}
            if path.suffix.lower() in (".mp4", ".mov")
            else {}
        )
        self._container = av.open(str(path.absolute()), "w", options=fragments)
        options = {"crf": "20", "preset": "veryfast", "g": "30", "bf": "0"}
        self._stream = self._container.add_stream("libx264", rate=30, options=options)
        self._stream.codec_context.time_base = _TICK
        self._first: float | None = None
        self._ticks = -_LEAST_TICKS

    def write(self, image: np.ndarray, seconds: float) -> None:
        if self._first is None:
            self._first = seconds
            codec = self._stream.codec_context
            codec.height, codec.width = (side + side % 2 for side in image.shape[:2])
        even = cv2.copyMakeBorder(
            image, 0, len(image) % 2, 0, image.shape[1] % 2, cv2.BORDER_REPLICATE
        )
        frame = av.VideoFrame.from_ndarray(even.astype(np.uint8, copy=False), format="bgr24")
        self._ticks = max(round((seconds - self._first) / _TICK), self._ticks + _LEAST_TICKS)
        frame.pts, frame.time_base = self._ticks, _TICK
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._first is not None:
            self._container.mux(self._stream.encode())
        self._container.close()
