"""From the indices wanted to the summaries needed, each computed once, and on to `Scores`."""

from clustervet.engine.case import Case
from clustervet.engine.scores import Scores
from clustervet.engine.scoring import score, score_many

__all__ = ["Case", "Scores", "score", "score_many"]
