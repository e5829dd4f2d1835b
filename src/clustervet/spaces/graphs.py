"""The nodes of a graph, which have edges and no distances."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np

from clustervet.arrays import Ints
from clustervet.errors import InputError
from clustervet.inputs.adjacency import as_graph
from clustervet.inputs.members import Members, as_members
from clustervet.inputs.points import is_sparse
from clustervet.inputs.rows import is_pandas
from clustervet.spaces.base import Space

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphSpace(Space):
    """`data` is the symmetric CSR array of weights. `form` is "networkx", "sparse" or "dense", as the graph came."""

    nodes: "pd.Index"
    named: bool
    form: str

    @classmethod
    def of(cls, X: Any) -> Self:
        adjacency, nodes = as_graph(X)
        dense = not is_sparse(X) and getattr(X, "shape", adjacency.shape) == adjacency.shape
        form = "networkx" if hasattr(X, "adj") else "dense" if dense else "sparse"
        names = _row_numbers(adjacency.shape[0]) if nodes is None else nodes
        return cls(adjacency, "graph", nodes=names, named=nodes is not None, form=form)

    @property
    def has_distances(self) -> bool:
        return False

    @property
    def has_features(self) -> bool:
        return False

    def operands(self, rows: Ints, cols: Ints) -> NoReturn:
        raise InputError(
            "X is a graph, which has edges but no distances between its nodes. Its communities can be scored, "
            "compared, vetted and tested for significance; for anything else, give features or distances."
        )

    def subset(self, rows: Ints) -> Self:
        return replace(self, data=self.data[rows][:, rows], nodes=self.nodes[rows])

    def in_row_order(self, labels: Any, argument: str = "labels") -> Any:
        if members := as_members(labels, argument):
            return members.labels_of(self.nodes, argument)
        if not (self.named and is_pandas(labels)) or labels.index.equals(self.nodes):
            return labels
        if not labels.index.equals(_row_numbers(len(labels))):
            rows = Members.of(labels.index, np.arange(len(labels)), argument)
            return labels.iloc[rows.labels_of(self.nodes, argument)]
        if self.nodes.isin(labels.index).all():
            raise InputError(
                f"The index of {argument} may count its rows or name the nodes, which X has in another order. Use "
                f"{argument}.to_dict() to match them by name, or {argument}.to_numpy() by position."
            )
        return labels

    def as_given(self) -> Any:
        from scipy.sparse import csr_matrix

        if self.form != "networkx":  # graph libraries still want a matrix, with 32-bit indices
            parts = self.data.data, self.data.indices, self.data.indptr
            return (
                self.data.toarray() if self.form == "dense" else csr_matrix(parts, self.data.shape, copy=True)
            )
        import networkx

        return networkx.relabel_nodes(
            networkx.from_scipy_sparse_array(self.data), dict(enumerate(self.nodes))
        )


def _row_numbers(n: int) -> "pd.Index":
    import pandas as pd

    return pd.RangeIndex(n)
