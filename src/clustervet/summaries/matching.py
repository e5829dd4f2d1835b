"""The best one-to-one matching of classes to clusters."""

import numpy as np

from clustervet.arrays import Array, Ints
from clustervet.summaries.contingency import DENSE_CELLS, Contingency


def matching(table: Contingency) -> Ints:
    """The cells of the matching that agrees on the most rows."""
    return best_cells(table, table.cells)


def best_cells(table: Contingency, gains: Array) -> Ints:
    """The cells, no two in one row or column, with the greatest total gain."""
    rows, cols = table.rows, table.cols
    # A cell worth more than the best others in its row and its column together is in every best matching.
    sure = np.flatnonzero(gains > _best_other(rows, gains) + _best_other(cols, gains))
    rest = np.flatnonzero(~np.isin(rows, rows[sure]) & ~np.isin(cols, cols[sure]))
    if not len(rest):
        return sure
    rows, cols = (np.unique(slots[rest], return_inverse=True)[1] for slots in (rows, cols))
    return np.concatenate((sure, rest[_partners(rows, cols, gains[rest])[rows] == cols]))


def _best_other(groups: Ints, gains: Array) -> Array:
    best, second = np.zeros((2, groups.max() + 1), gains.dtype)
    np.maximum.at(best, groups, gains)
    leads = gains == best[groups]
    leads &= np.bincount(groups, leads)[groups] == 1
    np.maximum.at(second, groups, np.where(leads, 0, gains))
    return np.asarray(np.where(leads, second[groups], best[groups]))


def _partners(rows: Ints, cols: Ints, gains: Array) -> Ints:
    """Each row's column in the best matching."""
    from scipy import optimize, sparse

    height, width = int(rows.max()) + 1, int(cols.max()) + 1
    if height * width <= 4 * DENSE_CELLS:
        dense = np.zeros((height, width))
        dense[rows, cols] = gains
        matched = optimize.linear_sum_assignment(dense, maximize=True)
    else:
        # The sparse solver must match every row, so each gets a spare column. It can loop on rounded sums,
        # so the gains become whole numbers.
        whole = np.ceil(gains / gains.max() * 2.0**40) + 1
        graph = sparse.hstack((sparse.csr_array((whole, (rows, cols))), sparse.eye_array(height)), "csr")
        matched = sparse.csgraph.min_weight_full_bipartite_matching(graph, maximize=True)
    partners = np.full(height, -1)
    partners[matched[0]] = matched[1]
    return partners
