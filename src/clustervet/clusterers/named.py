"""Clusterers by name."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from clustervet.arrays import Ints
from clustervet.clusterers.base import Clusterer, Fit
from clustervet.clusterers.registry import METHODS, NAMES
from clustervet.errors import InputError
from clustervet.evidence import Judge, mended, merged
from clustervet.geometry import Geometry
from clustervet.geometry.geometry import GIVEN, STANDARDISED
from clustervet.spaces import Space

POOL_SEED = 0
_IN_VIEW = ("view", "merge", "mend")


@dataclass(frozen=True, eq=False, kw_only=True)
class Named(Clusterer):
    """A method of the registry. Given a `view`, it runs as in the search for a clustering.

    It then sees the judge's coordinates, and its outliers join the nearest cluster. `merge` undoes the boundaries
    whose log odds are lower, and `mend` also splits plainly separate groups.
    """

    @property
    def parameters(self) -> Collection[str]:
        method = METHODS[self.name]
        return (*method.parameters, *(_IN_VIEW if method.pool else ()))

    @property
    def lacks_k(self) -> bool:
        return self.takes("k") and "k" not in self.params

    def for_data(self, space: Space, X: Any = None) -> Self:
        if not space.has_distances and (self.name != "leiden" or self.params.keys() & _IN_VIEW):
            raise InputError(
                f"{self} needs distances, and a graph has only edges. Use leiden, or a function."
            )
        if any(name in self.params for name in _IN_VIEW):
            if self.params.get("view", GIVEN) not in (GIVEN, STANDARDISED):
                raise InputError(f"view must be {GIVEN!r} or {STANDARDISED!r}; got {self.params['view']!r}.")
            if not isinstance(self.params.get("merge", 0), Real):
                raise InputError(f"merge must be a number, the log odds; got {self.params['merge']!r}.")
        elif not METHODS[self.name].suits(space):
            others = ", ".join(name for name in NAMES if METHODS[name].suits(space))
            kind = "sparse data" if space.is_sparse else "data"
            raise InputError(
                f"{self.name} cannot cluster this {kind} under the {space.metric} metric. Use one of: {others}."
            )
        return self

    def _fit(self, space: Space, rng: np.random.Generator) -> Fit:
        self.for_data(space).check_k()
        if any(name in self.params for name in _IN_VIEW):
            return Fit(self._in_view(Geometry(space)))
        try:
            return METHODS[self.name].fit(space, rng, **self.params)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"{self} cannot be fitted: {error}") from error

    def _in_view(self, geometry: Geometry) -> Ints:
        if not geometry.views or self.params.get("k") == 1:
            return np.zeros(geometry.space.n, np.intp)
        view, judge = geometry.view(self.params.get("view", GIVEN)), Judge(geometry)
        plain = replace(self, params={name: v for name, v in self.params.items() if name not in _IN_VIEW})
        labels = geometry.tidied(plain.labels(METHODS[self.name].sees(view), POOL_SEED), view)
        if "merge" in self.params:
            labels = geometry.tidied(merged(judge, labels, self.params["merge"]).labels, view)
        if self.params.get("mend"):
            labels = mended(judge, labels)
        return geometry.propagate([labels], view)[0]

    def _codes(self, labels: Any, n: int) -> Ints:
        whole = labels.min() >= 0 and np.bincount(labels).all()  # most fits, and far quicker to tell
        return labels if whole else super()._codes(labels, n)
