"""From a mix of labellings and clusterers to labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clustervet.clusterers import Clusterer, as_clusterer, is_clusterer
from clustervet.errors import InputError
from clustervet.inputs.labels import Labels, as_labels
from clustervet.inputs.memberships import Memberships, as_memberships, is_soft
from clustervet.inputs.points import as_frame
from clustervet.inputs.settings import refuse_preparation
from clustervet.runtime.replicates import Failure, attempts
from clustervet.spaces import Space


def by_name(candidates: Any) -> dict[Any, Any]:
    """A mapping, a frame's columns, or a list, in which clusterers go by their names and labels by their places."""
    if isinstance(candidates, Mapping):
        pairs = list(candidates.items())
    elif (frame := as_frame(candidates)) is not None:
        pairs = list(frame.items())
    elif isinstance(candidates, list | tuple) and all(
        is_clusterer(c) or hasattr(c, "__len__") for c in candidates
    ):
        pairs = [(_name(one) if is_clusterer(one) else at, one) for at, one in enumerate(candidates)]
    else:
        raise InputError(
            'candidates must map names to labels or clusterers, as in {"mine": labels, "ward": "ward"}, or be a '
            f"list of columns' names or a frame of label columns; got a {type(candidates).__name__}."
        )
    if not pairs:
        raise InputError("candidates is empty. Give at least one labelling or clusterer.")
    if len(dict(pairs)) < len(pairs):
        raise InputError("Two candidates have the same name. Give a dict with a name for each.")
    return dict(pairs)


def labellings(
    space: Space, X: Any, candidates: dict[Any, Any], params: dict[str, Any], rng: np.random.Generator
) -> dict[Any, Labels | Memberships | Failure]:
    """Each candidate's labels, or why it has none."""
    found: dict[Any, Labels | Memberships | Failure] = {}
    methods, unused = {}, set(params)
    for key, candidate in candidates.items():
        try:
            if is_clusterer(candidate):
                method = as_clusterer(candidate)
                unused -= {name for name in params if method.takes(name)}
                method = _with_shared(method, params).for_data(space, X)
                method.check_k()  # here, as the threads that fit do not know how the reader spells arguments
                methods[key] = method
            else:
                labels = space.in_row_order(candidate, argument := f"The candidate {key!r}")
                found[key] = (as_memberships if is_soft(labels) else as_labels)(labels, argument, space.n)
        except InputError as error:
            found[key] = Failure(str(error))
    refuse_preparation(sorted(unused))
    if unused and (methods or not any(map(is_clusterer, candidates.values()))):
        raise InputError(f"No candidate takes the parameter {min(unused)!r}. Leave it out.")
    if methods:
        seed = int(rng.integers(2**63))  # the same for all, so that no fit depends on the other candidates
        fits = attempts(
            lambda method: as_labels(method.labels(space, seed)), [*methods.values()], "Clustering"
        )
        found |= dict(zip(methods, fits, strict=True))
    return {key: found[key] for key in candidates}


def _name(clusterer: Any) -> str:
    return clusterer if isinstance(clusterer, str) else str(as_clusterer(clusterer))


def _with_shared(method: Clusterer, params: dict[str, Any]) -> Clusterer:
    """A parameter given to `compare` goes to every clusterer that takes it and was not given it by name."""
    return method.with_params(
        **{p: v for p, v in params.items() if method.takes(p) and p not in method.params}
    )
