"""A bag's image topic as frames."""

from collections.abc import Iterator
from pathlib import Path

from pd2t_ros.camera import Camera
from pd2t_ros.errors import InputError
from pd2t_ros.sources.bag_files import Bag
from pd2t_ros.sources.frames import Damaged, Frame, Part, nanoseconds_of
from pd2t_ros.sources.pixels import decode_message

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


class BagImages:
    def __init__(self, path: Path, part: Part) -> None:
        self._bag, self._part = Bag(path), part
        self._topic = self._bag.choose(part.topic, IMAGES, "image")
        self.length = self._bag.counts[self._topic]
        # camera_info lies beside the image, or beside the image that this one compresses.
        beside = [str(parent / "camera_info").strip("/") for parent in Path(self._topic).parents][
            :2
        ]
        self._infos = [
            topic
            for wanted in beside[: 1 + (self._bag.topics[self._topic] == IMAGES[1])]
            for topic, kind in self._bag.topics.items()
            if kind == "sensor_msgs/msg/CameraInfo" and topic.strip("/") == wanted
        ][:1]

    def frames(self) -> Iterator[Frame]:
        camera, number, first, failures = self._first_camera(), 0, None, list[str]()
        for topic, recorded, message in self._bag.records([self._topic, *self._infos]):
            number += topic == self._topic
            if message is None:
                continue
            if topic != self._topic:
                camera = Camera.from_info(message)
                continue
            stamp = nanoseconds_of(message.header)
            times = stamp, recorded
            first = first or times
            # A camera that leaves its stamps at zero is timed by the recorder.
            clock = int(stamp == first[0] or not stamp)
            if (seconds := (times[clock] - first[clock]) / 1e9) >= self._part.end:
                break
            if seconds >= self._part.start or not self._part.start:
                try:
                    image = decode_message(message)
                except InputError as error:
                    failures = failures or [f"{self._bag.path}, frame {number} of {topic}: {error}"]
                    continue
                yield Frame(number, seconds, image, stamp, message.header.frame_id, camera)
        if failures:
            raise Damaged(failures[0])

    def _first_camera(self) -> Camera | None:
        """The first image may have been recorded just before its CameraInfo."""
        try:
            message = (
                next((record.message for record in self._bag.records(self._infos)), None)
                if self._infos
                else None
            )
        except Damaged:  # reading the frames reports it
            return None
        return Camera.from_info(message) if message else None
