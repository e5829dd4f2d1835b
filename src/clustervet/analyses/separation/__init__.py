"""For each cluster, from labels alone: is it separated from its neighbours, and does it hide groups?"""

from clustervet.analyses.separation.analysis import Separation, separation

__all__ = ["Separation", "separation"]
