"""A case whose rows are in Dask collections."""

from typing import Any

import numpy as np

from clustervet.engine import Case
from clustervet.errors import InputError, Undefined
from clustervet.inputs.partition import Noise
from clustervet.kernels.distances import EUCLIDEAN, SQUARED
from clustervet.partitioned.silhouettes import means_from_centres, sampled_means
from clustervet.partitioned.stream import Stream
from clustervet.spaces import Metric
from clustervet.spaces.choose import metric_name
from clustervet.summaries.sampled import SampledSilhouettes

_METRICS = ("euclidean", "sqeuclidean", "cosine", "correlation")
_NEED_ALL_ROWS = ("pairs", "silhouettes", "ranks", "density", "strangers", "X", "labels")


class StreamedCase(Case):
    """Summaries that do not merge across partitions are undefined."""

    def __init__(
        self,
        X: Any,
        labels: Any,
        truth: Any,
        metric: Metric = "euclidean",
        noise: Noise = "exclude",
        sample_weight: Any = None,
        noise_label: Any = -1,
    ) -> None:
        if sample_weight is not None or noise == "singletons" or metric_name(metric) not in _METRICS:
            raise InputError(
                f"A large Dask X takes the metrics {', '.join(_METRICS)}, and neither sample_weight nor "
                'noise="singletons". For those, call .compute() on it first.'
            )
        self.stream = stream = Stream(X, labels, truth, metric, noise, noise_label)
        rows = (
            {} if X is None else {"space": stream.space, "partition": stream.partition, "notes": stream.notes}
        )
        super().__init__(**rows, **({} if truth is None else {"table": stream.table, "class_weights": None}))

    def sample_silhouettes(self, tolerance: float, rng: np.random.Generator) -> SampledSilhouettes | None:
        return (
            sampled_means(self.stream, self["scatter"], tolerance, rng)
            if self["space"].kind == EUCLIDEAN
            else None
        )

    def _make(self, name: str) -> Any:
        if name == "scatter":
            return self.stream.scatter()
        if name == "silhouette_means" and self["space"].kind == SQUARED:
            return means_from_centres(self.stream, self["scatter"])
        if name in _NEED_ALL_ROWS:
            raise Undefined(
                "it needs all rows in memory, and X is a large Dask collection; call X.compute() first, "
                "or for the silhouette give a tolerance"
            )
        return super()._make(name)
