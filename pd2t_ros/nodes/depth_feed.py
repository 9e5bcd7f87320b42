"""Keeps the latest depth images, so that each lap gets the one taken with its image."""

from collections import deque
from typing import Any

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.nodes.camera_feed import CameraFeed
from pd2t_ros.nodes.ring import RingNode
from pd2t_ros.sources.frames import nanoseconds_of
from pd2t_ros.sources.pixels import decode_depth

_KEPT = 15  # images
_APART = 50_000_000  # nanoseconds: a frame and a half at 30 Hz, as depth may come after its image


class DepthFeed:
    def __init__(self, node: RingNode) -> None:
        self._node = node
        self._messages: deque[Any] = deque(maxlen=_KEPT)
        self._feed = CameraFeed(node, "depth", self._messages.appendleft, "raw")
        node.every(2.0, self._feed.match)

    def at(self, header: Any) -> np.ndarray | None:
        if self._feed.silent:  # stamps that stand still would match for ever
            self._messages.clear()

        def gap(message: Any) -> int:
            return abs(nanoseconds_of(message.header) - nanoseconds_of(header))

        nearest = min(self._messages, key=gap, default=None)
        if nearest is None:
            return None
        if gap(nearest) > _APART:
            text = f"the nearest depth image's stamp is {gap(nearest) / 1e9:.2f} s off; not used"
            self._node.complain("depth stamp", text)
            return None
        try:
            return decode_depth(nearest)
        except InputError as error:
            self._node.complain("depth", f"ignored a depth image: {error}")
            return None
