"""AnnData objects and .h5ad files. Nothing here changes one unasked, or makes its X dense."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from clustervet.display import listed
from clustervet.errors import InputError
from clustervet.inputs.lazy import computed
from clustervet.inputs.points import is_sparse
from clustervet.inputs.rows import check_aligned, is_column, is_pandas

_BY_ROW = ("labels", "truth", "sample_weight")
_PICTURES = ("X_umap", "X_tsne")
_GENES_AS_THEY_ARE = 50  # scanpy builds the graph on X itself if it has no more columns


class Representation(NamedTuple):
    """The features of an AnnData, their name, its graph's metric if that is not Euclidean, and a note."""

    X: Any
    name: str
    metric: str | None
    note: str


def is_anndata(X: Any) -> bool:
    """Whether `X` is an AnnData, or names an .h5ad file."""
    if isinstance(X, str | os.PathLike):
        return os.fspath(X).lower().endswith(".h5ad")
    anndata = sys.modules.get("anndata")
    return anndata is not None and isinstance(X, anndata.AnnData)


def opened(X: Any) -> Any:
    """An AnnData as it is, or that of a file, whose X stays on disk until it is needed."""
    if not isinstance(X, str | os.PathLike):
        return X
    try:
        from anndata import read_h5ad
    except ImportError:
        raise InputError('Reading .h5ad files needs anndata: pip install "clustervet[anndata]".') from None
    try:
        return read_h5ad(Path(X).expanduser(), backed="r")
    except MemoryError:
        raise
    except Exception as error:  # on a damaged file, h5py and anndata raise errors of every kind
        cause = (
            " ".join(str(error).split())[:200] if Path(X).expanduser().exists() else "there is no such file"
        )
        raise InputError(
            f"{X} cannot be read as an AnnData ({cause}). Check the path and the file."
        ) from None


def representation(adata: Any, name: str | None = None) -> Representation:
    """The one named; or that of the neighbour graph; or else X_pca; or else X."""
    graph = None if name else _graph_settings(adata)
    count = None if graph is None or graph.get("n_pcs") is None else int(graph["n_pcs"])
    as_it_is = graph is not None and (count == 0 or (adata.n_vars <= _GENES_AS_THEY_ARE and not count))
    usual = "X_pca" if "X_pca" in adata.obsm and not as_it_is else "X"
    name = str(name or (graph or {}).get("use_rep") or usual)
    if name != "X" and name not in adata.obsm:
        raise InputError(
            f"The AnnData has no obsm[{name!r}]{', on which its neighbour graph was built' * (graph is not None)}. "
            f"Give the features themselves; it has {listed(['X', *adata.obsm], 12)}."
        )
    X = _in_memory(adata.X) if name == "X" else _in_memory(adata.obsm[name])
    if X is None:
        raise InputError(f"The AnnData has no X. Give the features themselves: {listed(adata.obsm, 12)}.")
    if name != "X" and count:
        X = X.iloc[:, :count] if is_pandas(X) else X[:, :count]
    metric = str(graph["metric"]) if graph and graph.get("metric", "euclidean") != "euclidean" else None
    source = "X" if name == "X" else f"obsm[{name!r}]"
    why = ", on which its neighbour graph was built" * (graph is not None)
    note = f"The AnnData is scored in {source} ({X.shape[1]:,} columns){why}."
    return Representation(_with_names(X, adata, name), name, metric, note)


def _graph_settings(adata: Any) -> Mapping[str, Any] | None:
    """Those under scanpy's usual key, or of the only graph there is."""
    graphs = {
        key: entry
        for key, entry in adata.uns.items()
        if isinstance(entry, Mapping) and (key == "neighbors" or "connectivities_key" in entry)
    }
    if "neighbors" not in graphs and len(graphs) != 1:
        return None
    return dict(graphs.get("neighbors", next(iter(graphs.values()))).get("params", {}))


def _in_memory(X: Any) -> Any:
    if hasattr(X, "to_memory"):  # a sparse matrix on disk
        return X.to_memory()
    X = computed(X=X)["X"]
    return X if X is None or is_sparse(X) or is_pandas(X) else np.asarray(X)


def _with_names(X: Any, adata: Any, name: str) -> Any:
    """As a frame on the same memory, so that results can name its rows and columns."""
    import pandas as pd

    if not isinstance(X, np.ndarray) or X.ndim != 2:
        return X
    columns = adata.var_names if name == "X" else [f"{name} {j + 1}" for j in range(X.shape[1])]
    return pd.DataFrame(X, adata.obs_names, columns, copy=False)


def genes(adata: Any) -> tuple[Any, list[str], str]:
    """The matrix that describes the cells, its columns, and its name. `raw` comes first, as in scanpy."""
    holder, name = (adata, "X") if adata.raw is None else (adata.raw, "raw.X")
    return _in_memory(holder.X), list(map(str, holder.var_names)), name


def picture(adata: Any, name: str | None = None) -> Any:
    """The embedding of that name; or its UMAP or t-SNE, if it has one."""
    keys = [key for key in ((name, f"X_{name}") if name else _PICTURES) if key in adata.obsm]
    if name and not keys:
        raise InputError(
            f"embedding={name!r} is not in the AnnData's obsm, which has {listed(adata.obsm, 12)}."
        )
    return _with_names(_in_memory(adata.obsm[keys[0]]), adata, keys[0]) if keys else None


def observed(adata: Any, argument: str, value: Any) -> Any:
    """The column of `obs` that `value` names; or `value` itself, if its rows line up."""
    if not isinstance(value, str):
        check_aligned(**{"X.obs": adata.obs, argument: value})
        return value
    if value not in adata.obs:
        found = listed(adata.obs.columns, 12) or "none"
        raise InputError(f"{argument}={value!r} names no column of obs, which has {found}.")
    return adata.obs[value]


def takes_anndata[F: Callable[..., Any]](analysis: F) -> F:
    """Let `analysis` take an AnnData for X, with names in `obs` for labels. Its result notes the representation.

    The neighbour graph's metric serves unless the caller names one.
    """
    signature = inspect.signature(analysis)

    @wraps(analysis)
    def run(*args: Any, **kwargs: Any) -> Any:
        if not is_anndata(X := args[0] if args else kwargs.get("X")):
            return analysis(*args, **kwargs)
        call = signature.bind(*args, **kwargs)
        given, adata = call.arguments, opened(X)
        key = given.pop("key_added", None)
        if key is not None and adata is not X:
            raise InputError(
                "key_added does not write to a file. Read it with anndata, and give that object."
            )
        features = representation(adata)
        given["X"], note = features.X, features.note
        if "metric" not in given and features.metric:
            given["metric"], note = features.metric, f"{note[:-1]}, with the {features.metric} metric."
        given |= {name: observed(adata, name, given[name]) for name in _BY_ROW if name in given}
        if given.get("truth") is not None and "clusterer" in given and "labels" not in signature.parameters:
            given["clusterer"] = _column_or_clusterer(adata, given["clusterer"])  # labels may stand in for it
        if "candidates" in given:
            given["candidates"] = _candidates(adata, given["candidates"])
        if "embedding" in signature.parameters and isinstance(name := given.get("embedding", ""), str):
            given["embedding"] = picture(adata, name)
        if "describe" in signature.parameters:
            given |= _descriptions(adata, given)
        result = analysis(*call.args, **call.kwargs)
        if key is not None:
            adata.obs[key] = result.labels
            adata.obs[key] = adata.obs[key].astype("category")
        return replace(result, notes=(note, *result.notes))

    return cast(F, run)


def _descriptions(adata: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """For a report: the genes describe the clusters, unless the caller says otherwise."""
    describe, context = given.get("describe", adata), given.get("context")
    if isinstance(describe, str) and describe in adata.layers:
        describe = _in_memory(adata.layers[describe]), adata.var_names
    if isinstance(context, str | list | tuple):
        context = {name: observed(adata, "context", name) for name in np.atleast_1d(context).tolist()}
    return {
        "describe": describe if is_anndata(describe) else observed(adata, "describe", describe),
        "context": context,
        "row_names": given.get("row_names", adata.obs_names),
    }


def _candidates(adata: Any, candidates: Any) -> Any:
    if isinstance(candidates, list | tuple) or type(candidates) is type(adata.obs.columns):
        if not all(isinstance(one, str) for one in candidates):
            return candidates
        candidates = {one: one for one in candidates}
    if not isinstance(candidates, Mapping):
        return candidates
    return {key: _column_or_clusterer(adata, one) for key, one in candidates.items()}


def _column_or_clusterer(adata: Any, value: Any) -> Any:
    """A name is a column of `obs` if there is one, and else a clusterer."""
    return adata.obs[value] if is_column(adata.obs, value) else value
