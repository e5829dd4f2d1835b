"""The old clusters against a new clustering of the new rows."""

import numpy as np

from clustervet.arrays import Array, Ints
from clustervet.display import Table
from clustervet.inputs.labels import Labels
from clustervet.inputs.partition import Partition
from clustervet.summaries.contingency import contingency

EVENTS = ("persists", "splits", "merges", "regroups", "appears", "vanishes")


def matches_of(propagated: Ints, names: Array, given: Partition) -> Table:
    """`propagated` is each new row's old cluster, or -1, and `given` its new one.

    An old cluster is linked to where most of its rows went, and a new one to where most of its rows came from.
    Each set of linked clusters is one event.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    k, count = len(names), len(names) + given.k
    table = contingency(
        Labels(propagated, -1, np.arange(-1, k)), Labels(given.codes, -1, np.arange(-1, given.k)), None
    )
    came = table.by_cluster()
    old = np.append(table.classes, came["class"])
    new = np.append(_destinations(table.rows, table.clusters[table.cols], table.cells), came["cluster"])
    linked = (old >= 0) & (new >= 0)
    links = coo_array((np.ones(linked.sum()), (old[linked], k + new[linked])), (count, count))
    events, event_of = connected_components(links, directed=False)
    before, after = np.append(event_of[:k], -1)[propagated], np.append(event_of[k:], -1)[given.codes]
    shared = np.bincount(before[before == after] + 1, minlength=events + 1)[1:]
    either = sum(np.bincount(side + 1, minlength=events + 1)[1:] for side in (before, after)) - shared
    sides = [
        (names[event_of[:k] == own].tolist(), given.names[event_of[k:] == own].tolist())
        for own in range(events)
    ]
    columns = {
        "event": [_event(len(then), len(now)) for then, now in sides],
        "old": [tuple(then) for then, _ in sides],
        "new": [tuple(now) for _, now in sides],
        "rows": np.bincount(after + 1, minlength=events + 1)[1:],
        "overlap": shared / np.maximum(either, 1),
    }
    return Table(columns, "The old clusters against the new")


def _destinations(sources: Ints, targets: Ints, counts: Array) -> Ints:
    """For each source in turn, the target of its largest count."""
    order = np.lexsort((-counts, sources))
    return targets[order[np.unique(sources[order], return_index=True)[1]]]


def _event(old: int, new: int) -> str:
    if not (old and new):
        return "vanishes" if old else "appears"
    return EVENTS[(new > 1) + 2 * (old > 1)]
