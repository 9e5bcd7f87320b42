"""An example controller, which turns a pan-tilt head towards `look_at`."""

import math
from collections import deque
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from pd2t_ros.sources.frames import nanoseconds_of

_JOINTS = ["head_pan", "head_tilt"]  # positive to the left, and downwards (REP-103)


class FollowHeadNode(Node):
    """Aims from where the head was at capture; from where it is now, delay would make it swing."""

    def __init__(self) -> None:
        super().__init__("follow_head")
        self._history: deque[tuple[float, float, float]] = deque(maxlen=500)
        self._command = self.create_publisher(JointState, "head_command", 1)
        self.create_subscription(
            JointState, "joint_states", self._on_joints, qos_profile_sensor_data
        )
        self.create_subscription(PointStamped, "look_at", self._on_point, 1)

    def _on_joints(self, message: Any) -> None:
        angles, seconds = (
            dict(zip(message.name, message.position, strict=False)),
            nanoseconds_of(message.header) / 1e9,
        )
        if self._history and seconds < self._history[-1][0]:
            self._history.clear()
        if all(math.isfinite(angles.get(joint, math.nan)) for joint in _JOINTS):
            self._history.append((seconds, angles[_JOINTS[0]], angles[_JOINTS[1]]))

    def _on_point(self, message: Any) -> None:
        x, y, z = message.point.x, message.point.y, message.point.z
        if not (self._history and math.isfinite(x + y + z)):
            return
        times, *angles = np.transpose(list(self._history))
        pan, tilt = (
            float(np.interp(nanoseconds_of(message.header) / 1e9, times, each)) for each in angles
        )
        ahead, down = (
            z * math.cos(tilt) - y * math.sin(tilt),
            z * math.sin(tilt) + y * math.cos(tilt),
        )
        goal = [pan - math.atan2(x, ahead), math.atan2(down, math.hypot(x, ahead))]
        self._command.publish(JointState(header=message.header, name=_JOINTS, position=goal))
