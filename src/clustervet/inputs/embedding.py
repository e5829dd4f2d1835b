"""Pictures of the data. t-SNE, UMAP and their kin make islands even out of noise: they are drawn, and never tested."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import InputError
from clustervet.inputs.points import as_points, is_sparse
from clustervet.inputs.rows import check_length

_AXIS = re.compile(
    r"(?:umap|t.?sne|pacmap|trimap|largevis|densmap|draw_graph|(?<![a-z])phate)"
    r"(?:[\W_]+[a-z]+)*[\W_]*(?:\d+\]?|[xyz])$",
    re.IGNORECASE,
)


class Embedding(NamedTuple):
    """Two coordinates a row, and the names of the axes."""

    points: Floats
    axes: list[str]


def as_embedding(embedding: Any, n: int) -> Embedding | None:
    """The first two columns."""
    if embedding is None:
        return None
    try:
        data, columns, _ = as_points(embedding)
    except InputError as error:
        cause = str(error).split(". ")[0].removeprefix("X ")
        raise InputError(f"embedding {cause}. Give two finite numbers for each row.") from None
    check_length("embedding", data.shape[0], n)
    if data.shape[1] < 2 or is_sparse(data):
        raise InputError("embedding must be a dense table with two columns, such as those of a UMAP.")
    return Embedding(np.asarray(data[:, :2], np.float64), [str(name) for name in (columns or ["", ""])[:2]])


def picture_columns(columns: Sequence[Any] | None) -> list[str]:
    """Those named like a picture's axes, such as UMAP_1 or X_tsne 2. One alone beside others is no picture."""
    axes = [name for name in columns or () if isinstance(name, str) and _AXIS.search(name)]
    return axes if len(axes) >= min(2, len(columns or ())) else []
