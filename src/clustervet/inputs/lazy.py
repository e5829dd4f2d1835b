"""Dask collections, computed so that the rows of one stay beside those of another.

A shuffle, as in a merge, orders its rows anew each time that it runs. Collections that come from one shuffle
must therefore share one run of it, which Dask's optimiser undoes by giving each selection of columns its own.
"""

from itertools import combinations
from typing import Any

from clustervet.errors import InputError

_SHUFFLES = ("diskshuffle", "p2pshuffle", "hashjoinp2p", "shuffle_p2p", "hash-join")


def is_dask(*values: Any) -> bool:
    """Whether any of `values` is a Dask collection."""
    return any(type(value).__module__.startswith("dask") for value in values)


def is_dask_frame(value: Any) -> bool:
    return is_dask(value) and hasattr(value, "to_dask_array")


def delayed_parts(frame: Any) -> list[Any]:
    """The partitions of a Dask frame or series, which share its shuffles with the others computed beside them."""
    return list(frame.to_delayed(optimize_graph=not _shuffles(frame)))


def computed(**arguments: Any) -> dict[str, Any]:
    """`arguments`, with the Dask collections among them computed in one run."""
    lazy = {name: value for name, value in arguments.items() if is_dask(value)}
    if not lazy:
        return arguments
    import dask

    check_shuffled_together(**lazy)
    (done,) = dask.compute({name: delayed_parts(v) if is_dask_frame(v) else v for name, v in lazy.items()})
    return arguments | {name: _joined(v) if is_dask_frame(lazy[name]) else v for name, v in done.items()}


def check_shuffled_together(**arguments: Any) -> None:
    """Refuse collections that were given separate shuffles before they came here."""
    shuffled = [(name, steps) for name, v in arguments.items() if is_dask(v) and (steps := _shuffles(v))]
    for (first, own), (second, other) in combinations(shuffled, 2):
        if not (own <= other or other <= own):
            raise InputError(
                f"{first} and {second} come from separate Dask shuffles, so their rows may not line up. Pass "
                "columns of one Dask frame, or persist() that frame before you make arrays of it."
            )


def _shuffles(collection: Any) -> set[str]:
    """The names of the steps whose order of rows is left to chance."""
    names = {str(key[0]) for key in collection.__dask_graph__() if isinstance(key, tuple)}
    return {name for name in names if name.startswith(_SHUFFLES)}


def _joined(parts: list[Any]) -> Any:
    from dask.dataframe.dispatch import concat

    return concat(parts, uniform=True)  # unlike pandas' own, it unites the partitions' categories
