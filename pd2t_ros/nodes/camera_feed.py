"""A subscription that suits whoever publishes, and says why when nothing arrives."""

from collections.abc import Callable
from typing import Any

# rclpy.node has this name in every release; its home module has moved.
from rclpy.node import SubscriptionEventCallbacks
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from pd2t_ros.nodes.ring import RingNode
from pd2t_ros.share import share_folder

_KINDS = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_PATIENCE, _STOPPED, _SLOWEST = 3.0, 2.0, 30.0  # seconds


class CameraFeed:
    """Under default DDS settings, a best-effort subscription loses nearly every large frame."""

    def __init__(
        self, node: RingNode, topic: str, callback: Callable[[Any], None], transport: str
    ) -> None:
        self._node, self._callback, self.topic = node, callback, node.resolve_topic_name(topic)
        raw, compressed = (self.topic, Image), (f"{self.topic}/compressed", CompressedImage)
        self._places = {"auto": [raw, compressed], "raw": [raw], "compressed": [compressed, raw]}[
            transport
        ]
        if self.topic.endswith("/compressed"):
            self._places = [(self.topic, CompressedImage)]
        self._subscription: Any = None
        self._choice: tuple[str, Any, bool] | None = None
        self._heard, self._checked = node.now(), node.now()
        self._interval = 0.0  # seconds between the last two images
        self.lost = 0
        self.match()

    @property
    def silent(self) -> bool:
        return self._node.now() - self._heard > _PATIENCE

    @property
    def stopped(self) -> bool:
        """Whether several images are overdue, even for a slow camera."""
        return self._node.now() - self._heard > max(_STOPPED, min(3 * self._interval, _SLOWEST))

    def rivalry(self) -> str:
        """A warning, if several cameras share the topic."""
        if self._choice and (count := self._node.count_publishers(self._choice[0])) > 1:
            return f"{count} publishers share {self._choice[0]}; give each camera its own topic"
        return ""

    def match(self) -> None:
        """If nothing has arrived since the last call, look at the publishers again."""
        checked, self._checked = self._checked, self._node.now()
        if self._heard > checked or (choice := self._choose()) == self._choice:
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        topic, kind, reliable = self._choice = choice
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        events = SubscriptionEventCallbacks(
            message_lost=None if reliable else self._on_loss, use_default_callbacks=False
        )
        qos = QoSProfile(depth=1, reliability=policy)
        try:
            self._subscription = self._node.create_subscription(
                kind, topic, self._on_message, qos, event_callbacks=events
            )
        except RuntimeError:
            # The topic has changed type, and the old subscription is not gone yet: try again.
            self._subscription = self._choice = None

    def why_silent(self) -> str:
        topic, _, reliable = self._choice or (self.topic, None, True)
        if publishers := self._node.get_publishers_info_by_topic(topic):
            if reliable and any(_best_effort(each) for each in publishers):
                return (
                    f"no image on {topic}: its publisher is best effort, so set reliability to auto"
                )
            return f"no image on {topic}, though it has a publisher" + (
                "" if reliable else f"; {_cure()}"
            )
        others = [
            name
            for name, kinds in self._node.get_topic_names_and_types()
            if _KINDS.keys() & set(kinds)
            and any(
                each.node_name != "refiner"
                for each in self._node.get_publishers_info_by_topic(name)
            )
        ]
        return f"nobody publishes {topic}; image topics: {', '.join(others) or 'none'}"

    def _choose(self) -> tuple[str, Any, bool]:
        wanted = self._node.options.reliability
        for topic, _ in self._places:
            publishers = self._node.get_publishers_info_by_topic(topic)
            if publishers := [each for each in publishers if each.topic_type in _KINDS]:
                matching = not any(_best_effort(each) for each in publishers)
                reliable = matching if wanted == "auto" else wanted == "reliable"
                return topic, _KINDS[publishers[0].topic_type], reliable
        return self._choice or (*self._places[0], wanted != "best_effort")

    def _on_message(self, message: Any) -> None:
        now = self._node.now()
        self._interval, self._heard = now - self._heard, now
        self._callback(message)

    def _on_loss(self, event: Any) -> None:
        self.lost += event.total_count_change
        self._node.complain(
            "loss", f"{self.lost} images were lost on their way from {self.topic}; {_cure()}"
        )


def _best_effort(publisher: Any) -> bool:
    return bool(publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT)


def _cure() -> str:
    return (
        "best effort loses large images, so make the camera reliable, use compressed images, "
        "or start "
        f"its driver with FASTRTPS_DEFAULT_PROFILES_FILE={share_folder()}/config/fastdds_shm.xml"
    )


def info_topic(node: Any) -> str:
    """camera_info lies beside the image, unless it is remapped."""
    topic = str(node.resolve_topic_name("camera_info"))
    if topic != node.resolve_topic_name("camera_info", only_expand=True):
        return topic
    image = node.resolve_topic_name("image").removesuffix("/compressed")
    return f"{image.rpartition('/')[0]}/camera_info"
