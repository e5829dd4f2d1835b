"""Users' own clusterers: scikit-learn estimators and functions."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from clustervet.clusterers.base import K_NAMES, Clusterer, Fit
from clustervet.clusterers.views import Codebook, all_distances, as_given, is_encoded
from clustervet.errors import InputError
from clustervet.spaces import Space

_SEED_NAMES = ("rng", "random_state", "seed")
MATRIX_SETTINGS = (
    "metric",
    "affinity",
    "kernel",
    "dissimilarity",
)  # which an estimator may set to "precomputed"


def is_pipeline(estimator: Any) -> bool:
    return hasattr(estimator, "named_steps")


def steps_of(estimator: Any) -> list[Any]:
    """The estimators that a pipeline runs, in order, with those of nested pipelines; or else the one estimator."""
    if not is_pipeline(estimator):
        return [] if estimator is None or isinstance(estimator, str) else [estimator]  # "passthrough"
    return [inner for _, step in estimator.steps for inner in steps_of(step)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimator(Clusterer):
    """An estimator or pipeline. It sees the user's columns and uses its own metric.

    One that takes a `metric` gets the space's distances if it asks for "precomputed", or if the space has no
    numeric columns. A `random_state` that the user fixed is kept; one left at None is seeded.
    """

    estimator: Any
    codebook: Codebook | None = None
    steps_done: int = 0  # the first steps of a pipeline, which the space's rows have been through

    @cached_property
    def _paths(self) -> dict[str, str]:
        """Each parameter's name for `set_params`. Those of a pipeline's last step also go by their own."""
        known = self.estimator.get_params()
        last = f"{known['steps'][-1][0]}__" if known.get("steps") else ""
        paths = {name: name for name in known}
        paths |= {name.removeprefix(last): name for name in known if name.startswith(last)}
        return next(({"k": paths[name]} for name in K_NAMES if name in paths), {}) | paths

    @property
    def parameters(self) -> Collection[str]:
        return self._paths

    def for_data(self, space: Space, X: Any = None) -> Self:
        codebook, first = Codebook.of(space, X) or self.codebook, self._first_step
        for name in ("affinity", "kernel"):
            if getattr(first, name, None) == "precomputed" and space.has_distances:
                raise InputError(
                    f'{self.name} takes similarities under {name}="precomputed", and there are only distances '
                    'to give it. For spectral clustering, use affinity="precomputed_nearest_neighbors"; or give '
                    "a function that makes the similarities and returns the labels."
                )
        if is_encoded(space) and codebook is None and not self._takes_distances(space):
            raise InputError(
                f"{self.name} needs numeric columns, and cannot cluster by {space.metric} distances. Use an "
                'estimator that takes metric="precomputed", or a name such as "average" or "kmedoids".'
            )
        return replace(self, codebook=codebook)

    def model(self, rng: np.random.Generator) -> Any:
        """An unfitted copy, with the parameters set and its chance seeded."""
        from sklearn.base import clone

        model = clone(self.estimator).set_params(**{self._paths[name]: v for name, v in self.params.items()})
        unseeded = [
            name for name, v in model.get_params().items() if name.endswith("random_state") and v is None
        ]
        return model.set_params(**{name: int(rng.integers(2**31)) for name in unseeded})

    @cached_property
    def _first_step(self) -> Any:
        """What the rows are handed to."""
        return steps_of(self.model(np.random.default_rng(0)))[self.steps_done]

    def _takes_distances(self, space: Space) -> bool:
        # A graph is the matrix of similarities that "affinity" and "kernel" ask for.
        settings = MATRIX_SETTINGS if space.has_distances else ("metric", "dissimilarity")
        asks = any(str(getattr(self._first_step, name, "")).startswith("precomputed") for name in settings)
        return asks or ("metric" in self.estimator.get_params() and is_encoded(space))

    def _fit(self, space: Space, rng: np.random.Generator) -> Fit:
        self.for_data(space)
        model = self.model(rng)
        if self.steps_done:
            from sklearn.pipeline import make_pipeline

            rest = steps_of(model)[self.steps_done :]
            model = make_pipeline(*rest) if len(rest) > 1 else rest[0]
        if self._takes_distances(space):
            model.set_params(**{"metric": "precomputed"} if "metric" in model.get_params() else {})
            data = all_distances(space) * space.distance_unit
        else:
            data = as_given(space, self.codebook)
        return Fit(model.fit_predict(data), model, data)


@dataclass(frozen=True, eq=False, kw_only=True)
class Function(Clusterer):
    """`function(X, **params)` returns labels. It is seeded if it has an `rng`, `random_state` or `seed`."""

    function: Callable[..., Any]
    codebook: Codebook | None = None

    @cached_property
    def _arguments(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.function).parameters.items())[1:])

    @cached_property
    def _k_name(self) -> str | None:
        """By its name, or else the one other argument that the function cannot do without."""
        needed = [
            name
            for name, argument in self._arguments.items()
            if argument.default is argument.empty and argument.kind is argument.POSITIONAL_OR_KEYWORD
            if name not in _SEED_NAMES and name not in self.params
        ]
        return next((name for name in K_NAMES if name in self._arguments), needed[0] if needed else None)

    @property
    def parameters(self) -> Collection[str]:
        return dict.fromkeys([*(["k"] if self._k_name else []), *self._arguments])

    @property
    def counts_rows(self) -> bool:
        return self._k_name is None and "k" not in self.params

    def takes(self, parameter: str) -> bool:
        open_ended = any(argument.kind is argument.VAR_KEYWORD for argument in self._arguments.values())
        return open_ended or super().takes(parameter)

    def for_data(self, space: Space, X: Any = None) -> Self:
        return replace(self, codebook=Codebook.of(space, X) or self.codebook)

    def _fit(self, space: Space, rng: np.random.Generator) -> Fit:
        params = {(self._k_name or "k") if name == "k" else name: v for name, v in self.params.items()}
        for name, argument in self._arguments.items():
            if name in _SEED_NAMES and (argument.default is None or argument.default is argument.empty):
                params.setdefault(name, rng if name == "rng" else int(rng.integers(2**31)))
        return Fit(self.function(as_given(space, self.codebook), **params))
