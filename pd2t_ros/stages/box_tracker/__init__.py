"""Where did each box go? Was that a cut?"""

from pd2t_ros.stages.box_tracker.stage import BoxTracker, queue_start

__all__ = ["BoxTracker", "queue_start"]
