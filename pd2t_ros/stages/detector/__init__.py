"""Where else are faces?"""

from pd2t_ros.stages.detector.stage import Detector

__all__ = ["Detector"]
