"""Dask arrays and frames, scored by merging the summaries of their partitions."""

from clustervet.partitioned.case import StreamedCase
from clustervet.partitioned.parts import is_large

__all__ = ["StreamedCase", "is_large"]
