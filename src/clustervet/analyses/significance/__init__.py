"""How unusual is this value of an index, against data with no groups or against shuffled labels?"""

from clustervet.analyses.significance.analysis import significance
from clustervet.analyses.significance.result import Significance

__all__ = ["Significance", "significance"]
