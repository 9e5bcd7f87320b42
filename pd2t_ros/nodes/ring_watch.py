"""Finds the node at which the ring is broken, by listening to where the probes stop."""

from typing import Any

from pd2t_ros import msg
from pd2t_ros.nodes.ring import RING, RingNode


class RingWatch:
    """It listens only while the ring is broken, since laps are large."""

    def __init__(self, node: RingNode) -> None:
        self._node = node
        self._subscriptions: list[Any] = []
        self._heard: set[str] = set()

    def culprit(self) -> str | None:
        """The first node after the last that was heard. The first call only starts listening."""
        _, *names = RING
        if not self._subscriptions:
            self._subscriptions = [self._listen(name) for name in names[:-1]]
            return None
        return names[max((names.index(name) + 1 for name in self._heard), default=0)]

    def stop(self) -> None:
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.pop())
        self._heard.clear()

    def _listen(self, name: str) -> Any:
        return self._node.create_subscription(
            msg.Lap, RING[name], lambda _: self._heard.add(name), 1
        )
