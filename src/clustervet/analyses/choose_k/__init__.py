"""How many clusters, and by which method?

`pool` fits the default candidates and `sweep` a given clusterer. `decision` picks among them by the merit of
`analyses.ranking`, and `carry` labels the rows that were not fitted. `curves`, `gap` and `elbows` show what
the usual criteria would say.
"""

from clustervet.analyses.choose_k.analysis import choose_k
from clustervet.analyses.choose_k.elbows import elbows
from clustervet.analyses.choose_k.result import Choice

__all__ = ["Choice", "choose_k", "elbows"]
