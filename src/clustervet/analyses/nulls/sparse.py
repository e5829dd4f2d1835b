"""The columns of a sparse matrix, each shuffled on its own, in time that follows the filled cells."""

from typing import Any

import numpy as np

from clustervet.arrays import Ints


def shuffled_sparse(matrix: Any, rng: np.random.Generator, fill_rows: bool) -> Any:
    """Each column's entries in distinct rows, drawn at random. With `fill_rows`, no row is left all zeros."""
    from scipy.sparse import csr_array

    entries, n = matrix.tocsc(), matrix.shape[0]
    entries.eliminate_zeros()
    counts = np.diff(entries.indptr)
    columns, rows = np.repeat(np.arange(len(counts)), counts), rng.integers(n, size=entries.nnz)
    for j in np.flatnonzero(counts > n // 16):  # in a full column, drawing again would take too many rounds
        rows[entries.indptr[j] : entries.indptr[j + 1]] = rng.choice(n, counts[j], replace=False)
    unsure = np.flatnonzero(counts[columns] <= n // 16)
    while len(clashing := unsure[_repeats(columns[unsure] * n + rows[unsure])]):
        rows[clashing] = rng.integers(n, size=len(clashing))
        unsure = unsure[np.isin(columns[unsure], columns[clashing])]
    if fill_rows and len(empty := np.flatnonzero(np.bincount(rows, minlength=n) == 0)):
        order = rng.permutation(len(rows))
        rows[rng.choice(order[_repeats(rows[order])], len(empty), replace=False)] = empty
    return csr_array((entries.data, (rows, columns)), matrix.shape)


def _repeats(keys: Ints) -> Ints:
    """The places of the keys that came before."""
    return np.delete(np.arange(len(keys)), np.unique(keys, return_index=True)[1])
