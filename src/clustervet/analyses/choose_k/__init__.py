"""How many clusters, and by which method?

`search` gathers the candidates, from the pool or from a given clusterer, and `levels` chooses among them. `curves`,
`gap` and `elbows` show what the usual criteria would say.
"""

from clustervet.analyses.choose_k.analysis import choice_of, choose_k
from clustervet.analyses.choose_k.elbows import elbows
from clustervet.analyses.choose_k.result import Choice, Level

__all__ = ["Choice", "Level", "choice_of", "choose_k", "elbows"]
