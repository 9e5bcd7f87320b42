"""The evaluator's node."""

from pd2t_ros.nodes.ring import RingNode
from pd2t_ros.stages.evaluator import Evaluator


class EvaluatorNode(RingNode):
    name, reads, make_stage = "evaluator", "device preset min_confidence rotation", Evaluator
