"""Stage 5: improves each fit with the subject's own models, steadies it, and finds the pose."""

from pd2t_ros.stages.refiner.stage import Refiner, camera_of

__all__ = ["Refiner", "camera_of"]
