"""One set of checked inputs, and the summaries made of them so far."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clustervet.errors import Undefined
from clustervet.indices.registry import Formula, Kind, Unit
from clustervet.summaries.catalog import SUMMARIES, parameters
from clustervet.summaries.sampled import SampledSilhouettes, sampled_silhouettes


class Case:
    """`case["scatter"]` is that summary, computed on first use. Keywords give inputs, or summaries at hand."""

    def __init__(self, **known: Any) -> None:
        self.known: dict[str, Any] = {"weights": None, "notes": ()} | known

    def __getitem__(self, name: str) -> Any:
        if name not in self.known:
            self.known[name] = self._make(name)
        return self.known[name]

    def __contains__(self, name: str) -> bool:
        return name in self.known

    @property
    def kinds(self) -> list[Kind]:
        """The kinds of index that these inputs allow."""
        allowed: dict[Kind, bool] = {
            "internal": "space" in self and self["space"].has_distances,
            "graph": "space" in self and not self["space"].has_distances,
            "soft": "memberships" in self,
            "external": "truth" in self or "table" in self,
        }
        return [kind for kind, applies in allowed.items() if applies]

    def apply(self, formula: Formula) -> Any:
        """The formula's value, in the user's units. Raises `Undefined`, before any work where that is known."""
        self.check(formula)
        return self.in_units(self._call(formula.function), formula.unit)

    def check(self, formula: Formula) -> None:
        """Raise `Undefined` if the formula has no meaning for these inputs."""
        needs = formula.needs
        if "memberships" in needs and "memberships" not in self:
            raise Undefined("it needs soft memberships, and the labels are hard")
        if "space" in needs and "communities" not in needs and not self["space"].has_distances:
            raise Undefined("it needs distances, and a graph has only edges")
        if "space" in needs and formula.metrics is not None and self["space"].metric not in formula.metrics:
            valid = " or ".join(formula.metrics)
            raise Undefined(f"it needs the metric {valid}, and has no meaning under {self['space'].metric}")
        if self["weights"] is not None and not formula.weighted:
            raise Undefined("it has no meaning for weighted rows")
        if "partition" in needs:
            self["partition"].require_contrast() if formula.contrast else self["partition"].require_clusters()

    def sample_silhouettes(self, tolerance: float, rng: np.random.Generator) -> SampledSilhouettes | None:
        """An estimate within `tolerance`, or None if the exact value is at hand or costs no more."""
        if "pairs" in self or "silhouettes" in self:
            return None
        return sampled_silhouettes(self["space"], self["partition"], tolerance, rng)

    def in_units(self, value: Any, unit: Unit) -> Any:
        """Undo the scaling of data too large or too small to square."""
        if unit is None or self["space"].unit == 1:
            return value
        space = self["space"]
        squared = unit == "squared" or space.metric == "sqeuclidean"
        with np.errstate(over="ignore"):  # in two steps, so that 0 stays 0
            return value * space.unit * space.unit if squared else value * space.distance_unit

    def _make(self, name: str) -> Any:
        if name == "rng":
            return np.random.default_rng(0)
        if name == "silhouettes" and "pairs" in self:
            return self["pairs"].silhouettes
        return self._call(SUMMARIES[name])

    def _call(self, function: Callable[..., Any]) -> Any:
        return function(*(self[name] for name in parameters(function)))
