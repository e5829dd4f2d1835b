"""Which of several clusterings is better, and is the difference more than chance?"""

from clustervet.analyses.compare.analysis import compare, comparison_of
from clustervet.analyses.compare.difference import Difference
from clustervet.analyses.compare.result import Comparison

__all__ = ["Comparison", "Difference", "compare", "comparison_of"]
