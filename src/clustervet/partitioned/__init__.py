"""Dask arrays and frames, scored by merging the summaries of their partitions."""

from clustervet.partitioned.case import StreamedCase
from clustervet.partitioned.parts import gathered_if_small, is_dask

__all__ = ["StreamedCase", "gathered_if_small", "is_dask"]
