"""Is there structure in the data at all? The test for separated groups, and the Hopkins statistic.

`columns` turns any space into numbers and `table` closes the gaps of discrete ones. `slabs` and `gaps` weigh
the evidence for a valley, along `directions` and between rows; `search` runs them all.
"""

from clustervet.analyses.tendency.analysis import Tendency, tendency

__all__ = ["Tendency", "tendency"]
