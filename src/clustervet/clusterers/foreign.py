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


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimator(Clusterer):
    """An estimator or pipeline. It sees the user's columns and uses its own metric.

    One that takes a `metric` gets the space's distances if it asks for "precomputed", or if the space has no
    numeric columns. A `random_state` that the user fixed is kept; one left at None is seeded.
    """

    estimator: Any
    codebook: Codebook | None = None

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
        codebook = Codebook.of(space, X) or self.codebook
        own = self.estimator.get_params()
        if (
            is_encoded(space)
            and codebook is None
            and not ("metric" in own or "precomputed" in map(str, own.values()))
        ):
            raise InputError(
                f"{self.name} needs numeric columns, and cannot cluster by {space.metric} distances. Use an "
                'estimator that takes metric="precomputed", or a name such as "average" or "kmedoids".'
            )
        return replace(self, codebook=codebook)

    def _fit(self, space: Space, rng: np.random.Generator) -> Fit:
        from sklearn.base import clone

        self.for_data(space)
        model = clone(self.estimator).set_params(**{self._paths[name]: v for name, v in self.params.items()})
        settings = model.get_params()
        unseeded = [name for name, v in settings.items() if name.endswith("random_state") and v is None]
        model.set_params(**{name: int(rng.integers(2**31)) for name in unseeded})
        if "metric" in settings and (settings["metric"] == "precomputed" or is_encoded(space)):
            model.set_params(metric="precomputed")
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
