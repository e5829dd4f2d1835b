"""Do the clusters come back when the rows are resampled, and more often than on data with no groups?"""

from clustervet.analyses.stability.analysis import Stability, stability

__all__ = ["Stability", "stability"]
