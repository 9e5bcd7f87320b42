"""The localiser's node."""

from pd2t_ros.nodes.ring import RingNode
from pd2t_ros.stages.localiser import Localiser


class LocaliserNode(RingNode):
    name, reads, make_stage = "localiser", "device", Localiser
