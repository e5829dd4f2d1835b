"""The constants that decide the verdict. `python -m benchmarks.recheck` measures what they give.

`LEVEL_NEW` and `PATCH` trade false alarms against missed groups, and were chosen among a few values on the development
corpus. The others are conventions.
"""

# A change must be beyond chance. These share out how often unchanged data may fail, each over all the clusters.
LEVEL_NEW = 0.03  # a region that new rows crowd
LEVEL_SHRUNK = 0.05  # seldom reached, since most clusters are too large to halve by chance
LEVEL_OTHER = 0.005  # each of the changes that are plain when they matter: growth, movement, stray rows

# And it must be large.
SHARE_ODDS = 2.0  # the factor on the odds of being in a cluster
CROWDING = 3.0  # the factor on a region's density
LARGE_SHIFT, SMALL_SHIFT = 0.8, 0.2  # in standard deviations: Cohen's large and small effects
MORE_STRAYS = 0.05  # the least rise in the share of rows outside the clusters, which must double too
PATCH = 0.01  # the least share of the new rows, for a group that no gap parts from a cluster

REMNANT = 0.05  # what may be left of a cluster that is gone
UNUSUAL = 0.005  # the share of the old rows that would be like no cluster; a smaller new group is no alarm

# In the usual distance between two rows of a cluster.
TRIVIAL = 0.1  # a row that has moved by less is where it was
SCATTERED = 2.0  # far rows whose neighbours lie farther than this are no group
