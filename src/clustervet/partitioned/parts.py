"""Cut Dask collections, and any arrays that go with them, into the same partitions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import InputError
from clustervet.inputs.lazy import check_shuffled_together, delayed_parts, is_dask, is_dask_frame
from clustervet.inputs.rows import check_length
from clustervet.runtime.blocks import slices, stay_serial

STREAMED_ROWS, _STREAMED_CELLS = 50_000, 2**24


def is_large(X: Any) -> bool:
    """Whether a Dask collection has too many rows or cells for every index to be within reach."""
    import dask

    rows, *columns = dask.compute(*(X if is_dask_frame(X) else _sized(X)).shape)
    return bool(rows > STREAMED_ROWS or rows * math.prod(columns) > _STREAMED_CELLS)


def aligned_parts(**arguments: Any) -> list[dict[str, Any]]:
    """For each partition, the delayed piece of each argument that is not None."""
    import dask.array as da

    given = {name: value for name, value in arguments.items() if value is not None}
    check_shuffled_together(**given)
    lead = next(value for value in given.values() if is_dask(value))
    paired = {name for name, value in given.items() if is_dask_frame(lead) and is_dask_frame(value)}
    paired = {name for name in paired if given[name].npartitions == lead.npartitions}
    lengths = () if paired == set(given) else _sized(lead).chunks[0]

    def pieces(name: str, value: Any) -> list[Any]:
        if name in paired:
            return delayed_parts(value)
        array = _sized(value) if is_dask(value) else da.from_array(np.asarray(value), chunks=-1)
        check_length(name, len(array), sum(lengths))
        return list(array.rechunk((lengths, *array.shape[1:])).to_delayed().ravel())

    columns = [pieces(name, value) for name, value in given.items()]
    return [dict(zip(given, part, strict=True)) for part in zip(*columns, strict=True)]


def map_parts[T](function: Callable[..., T], parts: list[dict[str, Any]]) -> list[T]:
    """`function(number, **pieces)` for each partition, on whichever scheduler Dask is set to use."""
    import dask

    return list(dask.compute(*_tasks(function, parts)))


def sum_parts(function: Callable[..., Floats], parts: list[dict[str, Any]]) -> Floats:
    """The sum of `map_parts`, added up on the workers in a fixed order."""
    import dask

    terms = _tasks(function, parts)
    while len(terms) > 1:
        terms = [dask.delayed(sum)(terms[few]) for few in slices(len(terms), 4)]
    return np.asarray(terms[0].compute())


def _tasks(function: Callable[..., Any], parts: list[dict[str, Any]]) -> list[Any]:
    import dask

    def run(number: int, **pieces: Any) -> Any:
        try:
            with stay_serial():
                return function(number, **pieces)
        except InputError as error:
            raise InputError(f"In partition {number}: {error}") from None

    return [dask.delayed(run)(number, **part) for number, part in enumerate(parts)]


def _sized(value: Any) -> Any:
    """A Dask array whose chunk lengths are known."""
    import dask
    import dask.array as da

    if is_dask_frame(value):  # its own to_dask_array would give it a shuffle of its own
        parts, columns, dtype = delayed_parts(value), value.shape[1:], value.values.dtype
        lengths = dask.compute(*map(dask.delayed(len), parts))
        blocks = (
            da.from_delayed(part.to_numpy(), (length, *columns), dtype)
            for part, length in zip(parts, lengths, strict=True)
        )
        return da.concatenate(list(blocks))
    return value.copy().compute_chunk_sizes() if np.isnan(value.shape).any() else value
