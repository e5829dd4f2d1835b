"""A space's rows in the forms that other people's code takes. Each is a copy, which that code may change."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clustervet.arrays import Floats
from clustervet.inputs.points import as_frame
from clustervet.runtime.blocks import slices
from clustervet.spaces import Space
from clustervet.summaries.linkage import require_memory

_BYTES_A_PAIR = 48  # the square matrix, and the working copies that clusterers make of it


def all_distances(space: Space) -> Floats:
    """The square matrix of distances, in the space's own unit."""
    if space.n > space.block_side:
        require_memory(space.n, _BYTES_A_PAIR, "Clustering by distances")
    rows, matrix = np.arange(space.n), np.empty((space.n, space.n))
    parts = slices(space.n, space.block_side)
    for i, down in enumerate(parts):
        for across in parts[i:]:
            block = space.block(rows[down], rows[across])
            matrix[down, across] = np.maximum(block, block.T) if down == across else block
            matrix[across, down] = matrix[down, across].T
    np.fill_diagonal(matrix, 0)
    return matrix


def is_encoded(space: Space) -> bool:
    """Whether the space holds codes or distances, and not the user's own numbers."""
    return space.is_precomputed or space.metric in ("gower", "hamming")


@dataclass(frozen=True)
class Codebook:
    """A mixed table beside its encoded cells, to turn other such cells back into the user's values."""

    table: Any
    cells: Floats

    @classmethod
    def of(cls, space: Space, X: Any) -> Codebook | None:
        known = space.is_mixed and is_encoded(space) and not isinstance(X, Space | None)
        return cls(X, space.data) if known else None

    def decode(self, cells: Floats) -> Any:
        """A cell between two observed values becomes the higher."""
        import pandas as pd

        given = as_frame(self.table)
        frame, columns = pd.DataFrame(self.table) if given is None else given, []
        for j in range(cells.shape[1]):
            order = self.cells[:, j].argsort()
            rows = order[self.cells[order, j].searchsorted(cells[:, j]).clip(max=len(order) - 1)]
            columns.append(frame.iloc[rows, j].reset_index(drop=True))
        decoded = pd.concat(columns, axis=1)
        return decoded.to_numpy() if given is None else decoded


def as_given(space: Space, codebook: Codebook | None) -> Any:
    """The rows in the form in which the user gave them: an array, a frame or a square matrix of distances."""
    if codebook is not None:
        return codebook.decode(space.data)
    if is_encoded(space):
        return all_distances(space) * space.distance_unit
    return space.as_given()
