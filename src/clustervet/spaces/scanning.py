"""Go through distances in blocks that stay in the cache."""

import threading
from collections.abc import Iterator

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.distances import distances
from clustervet.runtime.blocks import slices
from clustervet.spaces.base import Space

_SIDE = 512
_thread = threading.local()


def ranges(space: Space, count: int) -> list[slice]:
    """`count` rows, cut to the size of a `glimpse`."""
    return slices(count, min(space.block_side, _SIDE))


def batches(space: Space, rows: Ints) -> list[Ints]:
    return [rows[part] for part in ranges(space, len(rows))]


def glimpse(space: Space, rows: Ints, cols: Ints) -> Floats:
    """The block between two batches, valid until this thread's next. Fresh memory would cost more than the sums."""
    if not hasattr(_thread, "room"):
        _thread.room = np.empty(_SIDE * _SIDE)
    return distances(space.operands(rows, cols), _thread.room)


def scan(space: Space, rows: Ints, cols: Ints) -> Iterator[tuple[Ints, Floats]]:
    """From a batch of rows to each batch of `cols` in turn."""
    for some in batches(space, cols):
        yield some, glimpse(space, rows, some)
