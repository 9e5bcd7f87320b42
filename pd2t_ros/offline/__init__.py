"""Tracking that sees the whole clip first."""

from pd2t_ros.offline.labeller import Labeller
from pd2t_ros.offline.passes import track_offline
from pd2t_ros.offline.survey import laps_of

__all__ = ["Labeller", "laps_of", "track_offline"]
