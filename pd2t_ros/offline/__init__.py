"""Tracking that sees the whole clip first: another schedule over the same stages."""

from pd2t_ros.offline.labeller import Labeller
from pd2t_ros.offline.passes import track_offline

__all__ = ["Labeller", "track_offline"]
