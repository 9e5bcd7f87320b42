"""Video files, through PyAV."""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from pd2t_ros.errors import InputError
from pd2t_ros.limits import check_size
from pd2t_ros.sources.frames import Damaged, Frame, Part

_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
_SLACK = 0.5  # seconds by which a whole file may fall short of its stated length


class Video:
    def __init__(self, path: Path, part: Part) -> None:
        self._path, self._part = path, part
        with self._open() as container:
            stream = container.streams.video[0]
            self._rate = float(stream.average_rate or stream.guessed_rate or part.rate)
            self._duration = (container.duration or 0) / av.time_base
            if container.format.name == "avi":  # FFmpeg scales an AVI's duration to what is left
                self._duration = stream.frames / self._rate
            self.length = stream.frames or round(self._duration * self._rate) or None

    def frames(self) -> Iterator[Frame]:
        first, reformatter = None, VideoReformatter()
        for number, frame in enumerate(self._decoded(), 1):
            time = (number - 1) / self._rate if frame.time is None else frame.time
            first = time if first is None else first
            if (seconds := round(time - first, 9)) >= self._part.end:
                return
            if seconds >= self._part.start:
                image: np.ndarray = reformatter.reformat(frame, format="bgr24").to_ndarray()
                if (turn := _TURNS.get(round(frame.rotation) % 360)) is not None:
                    image = cv2.rotate(image, turn)
                yield Frame(number, seconds, image)

    def _open(self) -> InputContainer:
        try:
            # A playlist must not send FFmpeg to the network.
            container = av.open(str(self._path.absolute()), options={"protocol_whitelist": "file"})
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"{self._path} is not a video, picture or bag that can be read: {error.strerror}"
            ) from error
        streams = container.streams.video
        if (
            not streams
            or container.format.name == "tty"
            or not streams[0].codec_context
            or not streams[0].codec_context.width
        ):
            container.close()
            raise InputError(f"{self._path} holds no video")
        check_size(streams[0].codec_context.width, streams[0].codec_context.height)
        return container

    def _decoded(self) -> Iterator[av.VideoFrame]:
        count, reached, damaged = 0, 0.0, False
        with self._open() as container:
            stream = container.streams.video[0]
            try:
                for packet in container.demux():
                    if (
                        ticks := packet.dts if packet.pts is None else packet.pts
                    ) is not None and packet.time_base:
                        reached = max(
                            reached, float((ticks + (packet.duration or 0)) * packet.time_base)
                        )
                    if packet.stream is stream:
                        damaged |= packet.is_corrupt
                        try:
                            frames = stream.decode(packet)
                        except av.FFmpegError:
                            frames, damaged = [], True
                        count += len(frames)
                        yield from frames
            except av.FFmpegError:
                damaged = True
        if damaged or not count or reached + max(_SLACK, 2 / self._rate) < self._duration:
            raise Damaged(f"{self._path} is truncated or damaged; {count} frames could be read")
