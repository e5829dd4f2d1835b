"""From a result, and the kind of plot wanted, to the function that draws it."""

from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.display import Result
from clustervet.errors import InputError
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.embedding import as_embedding
from clustervet.inputs.partition import as_partition
from clustervet.plots.sketch import Sketch
from clustervet.spaces import Metric, as_space, features_beside

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# By the name of the result's class, so that one plot imports no other analysis. The first is the default.
_DRAWERS = {
    "Sketch": {"projection": "rows.projection", "similarity": "rows.similarity", "vat": "rows.vat"},
    "Silhouette": {"silhouette": "clusters.silhouette"},
    "Scores": {"confusion": "clusters.confusion", "silhouette": "clusters.cluster_silhouettes"},
    "Contingency": {"confusion": "clusters.confusion"},
    "Hierarchy": {"dendrogram": "trees.dendrogram", "cophenetic": "trees.cophenetic"},
    "Tendency": {"hopkins": "tendency.hopkins"},
    "Separation": {"separation": "tendency.separation"},
    "Significance": {"null": "chance.null"},
    "Stability": {"stability": "chance.stability"},
    "Comparison": {
        "candidates": "comparison.candidates",
        "agreement": "comparison.agreement",
        "splits": "splits.of_candidates",
    },
    "Merging": {"merges": "merges.merges"},
    "Profiles": {"profiles": "profiles.heat_map"},
    "RecheckReport": {"shares": "recheck.shares", "rows": "recheck.rows"},
    "Choice": {"curves": "choice.curves", "splits": "splits.of_sweep"},
}
_OF_A_TABLE = ("labels", "metric", "embedding", "noise_label")


def plot(result: Any, kind: str | None = None, *, ax: "Axes | None" = None, **options: Any) -> "Axes":
    """Draw a result, or the rows of a table.

    Parameters
    ----------
    result : result or array-like
        What any analysis returned, or a table of features such as `evaluate` takes.
    kind : str, optional
        Which plot to draw. The default is the first that is listed for the result.

        - A table has "projection", "similarity" and "vat".
        - `evaluate` and `agreement` have "confusion", given classes, and `evaluate` has "silhouette".
        - `silhouette` has "silhouette".
        - `hierarchy` has "dendrogram" and "cophenetic".
        - `tendency` has "hopkins", and `separation` has "separation".
        - `significance` has "null", and `stability` has "stability".
        - `compare` has "candidates", "agreement" and "splits".
        - `choose_k` has "curves" and "splits".
        - `merge` has "merges".
        - `recheck` has "shares" and "rows".
        - `vet` has the plots of its table and of the analyses that it ran, and "profiles". On a graph it has "null".
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default they are those of a new figure that pyplot does not know. A notebook
        shows that figure, and `ax.figure.savefig(path)` saves it.
    **options
        A table takes `labels`, `metric`, `embedding` and `noise_label`. The plot "candidates" takes the
        `index` to show, and "curves" takes the `criterion`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    See Also
    --------
    Report.save : Write a page with all the figures.

    References
    ----------
    .. [1] Bezdek and Hathaway (2002). VAT: a tool for visual assessment of (cluster) tendency.

    Examples
    --------
    >>> import clustervet as cv
    >>> cv.plot(cv.silhouette([0, 1, 4, 5], ["a", "a", "b", "b"])).get_ylabel()
    'cluster'
    >>> ax = cv.plot([[0, 0], [1, 0], [4, 4]], "similarity", labels=[0, 0, 1])
    """
    if not isinstance(result, Result):
        result = _sketch(result, **{name: options.pop(name) for name in _OF_A_TABLE if name in options})
    offered = kinds(result)
    if kind is None and offered:
        kind = next(iter(offered))
    if kind not in offered:
        cure = f"its kinds are {', '.join(offered)}" if offered else "it has no plot"
        raise InputError(f"kind={kind!r} does not suit a {type(result).__name__}: {cure}.")
    part, drawer = offered[kind]
    module, _, function = drawer.partition(".")
    if ax is None:
        ax = import_module("clustervet.plots.figures").new_axes()
    getattr(import_module(f"clustervet.plots.{module}"), function)(part, ax, **options)
    import_module("clustervet.plots.fonts").cover_letters(ax)
    return ax


def kinds(result: Any) -> dict[str, tuple[Any, str]]:
    """Each kind of plot that `result` has, with the part of it that is drawn and the function that does it."""
    offered: dict[str, tuple[Any, str]] = {}
    for part in getattr(result, "parts", [result]):
        for kind, drawer in _DRAWERS.get(type(part).__name__, {}).items():
            if kind != "confusion" or getattr(part, "contingency", part) is not None:
                offered.setdefault(kind, (part, drawer))
    return offered


@takes_anndata
def _sketch(
    X: Any, labels: Any = None, metric: Metric = "euclidean", embedding: Any = None, noise_label: Any = -1
) -> Sketch:
    X, (labels,), notes = features_beside(X, metric, labels=labels)
    space = as_space(X, metric)
    given = np.zeros(space.n, int) if labels is None else labels
    partition = as_partition(given, space.n, noise_label=noise_label)
    return replace(Sketch.of(space, partition, as_embedding(embedding, space.n)), notes=tuple(notes))
