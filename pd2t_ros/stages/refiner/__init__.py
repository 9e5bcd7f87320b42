"""Where exactly are the points, for this person?"""

from pd2t_ros.stages.refiner.stage import Refiner

__all__ = ["Refiner"]
