"""Scores results, with labels or without, and reports them."""

from pd2t_ros.evaluation.clips import Clip, score_clip
from pd2t_ros.evaluation.results import Result
from pd2t_ros.evaluation.vw300 import category_of

__all__ = ["Clip", "Result", "category_of", "score_clip"]
