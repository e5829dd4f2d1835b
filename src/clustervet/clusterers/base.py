"""What every clusterer offers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from clustervet.arrays import Ints, Seed
from clustervet.display import spelled
from clustervet.errors import InputError
from clustervet.inputs.partition import as_partition
from clustervet.inputs.settings import refuse_preparation
from clustervet.spaces import Space

K_NAMES = ("k", "n_clusters", "n_components")
_DENSITY_NAMES = ("eps", "min_samples", "min_cluster_size")


class Fit(NamedTuple):
    """Codes from 0 with -1 for noise; the tree or estimator behind them; and the data that it saw."""

    labels: Ints
    model: Any = None
    data: Any = None

    def bic(self) -> float | None:
        """The Bayesian information criterion (lower is better), if the model has one."""
        return float(self.model.bic(self.data)) if hasattr(self.model, "bic") else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Clusterer:
    """A way of clustering, which can be fitted on any space, with other parameters and seeds."""

    name: str
    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def parameters(self) -> Collection[str]:
        """The names that `with_params` takes."""
        raise NotImplementedError

    def takes(self, parameter: str) -> bool:
        return parameter in self.parameters

    def with_params(self, **params: Any) -> Self:
        """The same clusterer with some parameters changed. `k` is the number of clusters, whatever its own name."""
        params = {"k" if name == "n_clusters" and self.takes("k") else name: v for name, v in params.items()}
        for name in params:
            if not self.takes(name):
                refuse_preparation([name])
                offered = ", ".join(known for known in self.parameters if "__" not in known) or "none"
                raise InputError(f"{self.name} has no parameter {name!r}. Its parameters are: {offered}.")
        k = params.get("k", 1)
        if isinstance(k, bool) or not isinstance(k, Integral) or int(k) < 1:
            raise InputError(f"k must be a whole number, 1 or more; got {k!r}.")
        return replace(self, params={**self.params, **params})

    def for_data(self, space: Space, X: Any = None) -> Self:
        """This clusterer, checked against the metric. `X` is the table that the space was made of."""
        return self

    def fit(self, space: Space, rng: Seed = None) -> Fit:
        """Cluster the rows of `space`."""
        if self.params.get("k", 1) > space.n:
            raise InputError(f"k is {self.params['k']}, but there are only {space.n:,} rows. Lower k.")
        fit = self._fit(space, np.random.default_rng(rng))
        return fit._replace(
            labels=self._codes(space.in_row_order(fit.labels, f"The result of {self.name}"), space.n)
        )

    def labels(self, space: Space, rng: Seed = None) -> Ints:
        """Each row's cluster from 0, or -1 for noise."""
        return self.fit(space, rng).labels

    def _fit(self, space: Space, rng: np.random.Generator) -> Fit:
        raise NotImplementedError

    def _codes(self, labels: Any, n: int) -> Ints:
        return as_partition(labels, n, argument=f"The result of {self.name}").codes

    @property
    def lacks_k(self) -> bool:
        """An estimator has a number of clusters of its own; a name need not."""
        return False

    def check_k(self) -> None:
        if self.lacks_k:
            cure = f"give {spelled('k', 3)}, for example"
            raise InputError(f"{self.name} needs the number of clusters: {cure}.")

    @property
    def counts_rows(self) -> bool:
        """Whether its settings may speak of numbers of rows, and so mean something else on a sample."""
        return not self.takes("k") and any(map(self.takes, _DENSITY_NAMES))

    def __str__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.params.items())
        return f"{self.name}({settings})" if settings else self.name
