"""Who is it?"""

from pd2t_ros.stages.identifier.stage import Identifier

__all__ = ["Identifier"]
