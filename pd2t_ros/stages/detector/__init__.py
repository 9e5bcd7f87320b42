"""Stage 2, the pictorial detector: finds newcomers, finds known subjects again, says who is who."""

from pd2t_ros.stages.detector.stage import Detector

__all__ = ["Detector"]
