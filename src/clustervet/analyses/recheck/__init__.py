"""Does a clustering still hold on new rows?

`periods` puts both tables in one space, and `votes` labels every row by its nearest old ones. `shares`, `movement`
and `regions` each test for one kind of change, `crowds` says what the crowded regions are, and `changes`
turns all this into a status for each cluster.
"""

from clustervet.analyses.recheck.analysis import rechecked
from clustervet.analyses.recheck.result import Recheck

__all__ = ["Recheck", "rechecked"]
