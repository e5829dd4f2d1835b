"""Partitions that name their members: lists of groups, and dicts from member to label or from label to group."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

import numpy as np

from clustervet.arrays import Array, Ints
from clustervet.display import counted
from clustervet.errors import InputError
from clustervet.inputs.rows import is_pandas

if TYPE_CHECKING:
    import pandas as pd

Unmatched = Literal["refuse", "singletons", "drop"]


class Members(NamedTuple):
    """Distinct members, and the label of each."""

    names: "pd.Index"
    labels: Array

    @classmethod
    def of(cls, members: Iterable[Any], labels: Array, argument: str) -> Members:
        try:
            distinct = (names := as_index(members)).is_unique
        except TypeError:
            raise InputError(
                f"{argument} has members that are lists. Give numbers, text or tuples."
            ) from None
        if not distinct:
            raise InputError(
                f"{argument} lists the member {_first(names[names.duplicated()])} more than once. Groups of "
                "members may not overlap: keep each in one."
            )
        return cls(names, labels)

    def labels_of(self, names: "pd.Index", argument: str) -> Array:
        """The labels in the order of `names`, which must be the same members."""
        places = self.names.get_indexer(names)
        if places.min(initial=0) < 0:
            raise InputError(
                f"{argument} leaves out {counted(int(np.sum(places < 0)), 'node')}, such as "
                f"{_first(names[places < 0])}. Put each node in a community, if only one of its own."
            )
        if len(names) < len(self.names):
            stranger = _first(self.names[~self.names.isin(names)])
            raise InputError(f"{argument} names {stranger}, which is no node of X. Leave it out.")
        return np.asarray(self.labels[places])


def as_members(value: Any, argument: str) -> Members | None:
    """None if `value` is anything else, such as one label a row. Groups in a list are labelled from 0."""
    if isinstance(value, Mapping):
        entries, keys = list(value.values()), np.fromiter(value, object)
        if _are_groups(entries, surely=True):
            return _of_groups(entries, keys, argument)
        return Members(as_index(keys), np.fromiter(entries, object))
    flat = getattr(value, "ndim", 1) == 1 and getattr(value, "dtype", object) == np.dtype(object)
    if (
        not flat
        or not isinstance(value, Iterable)
        or hasattr(value, "_fields")
        or hasattr(value, "to_pandas")
    ):
        return None
    groups: Any = value if isinstance(value, Collection) else list(value)
    if not _are_groups(groups):
        return None
    return _of_groups(groups, np.asarray(groups.index if is_pandas(groups) else range(len(groups))), argument)


def as_index(names: Iterable[Any]) -> "pd.Index":
    import pandas as pd

    return pd.Index(np.fromiter(names, object), dtype=object, tupleize_cols=False).infer_objects()


def paired(truth: Any, labels: Any, unmatched: Unmatched) -> tuple[Array, Array, tuple[str, ...]] | None:
    """Each member's class and cluster, and notes for the result; None if neither argument names its members.

    Beside one that does, a sequence's members are its row numbers, or its pandas index.
    """
    if unmatched not in get_args(Unmatched):
        raise InputError(f"unmatched must be one of {get_args(Unmatched)}; got {unmatched!r}.")
    first, second = as_members(truth, "truth"), as_members(labels, "labels")
    if first is None and second is None:
        return None
    first, second = first or _of_sequence(truth, "truth"), second or _of_sequence(labels, "labels")
    places = second.names.get_indexer(first.names)
    shared, spare = places >= 0, np.ones(len(second.names), bool)
    spare[places[shared]] = False
    lacking = {"labels": first.names[~shared], "truth": second.names[spare]}
    gaps = "; ".join(
        f"{argument} lacks {counted(len(names), 'member')}, such as {_first(names)}"
        for argument, names in lacking.items()
        if len(names)
    )
    if not gaps:
        return first.labels, second.labels[places], ()
    if not shared.any():
        raise InputError(f"truth and labels have no member in common: {gaps}. Name the members alike.")
    if unmatched == "refuse":
        raise InputError(
            f'truth and labels cover different members: {gaps}. Pass unmatched="singletons" if a member that is '
            'not listed stands alone, or unmatched="drop" to compare those that both list.'
        )
    if unmatched == "drop":
        note = f"Only the members that both list are compared: {gaps}."
        return first.labels[shared], second.labels[places[shared]], (note,)
    classes = _with_singletons(first.labels, np.append(np.arange(len(places)), np.full(spare.sum(), -1)))
    clusters = _with_singletons(second.labels, np.append(places, np.flatnonzero(spare)))
    return classes, clusters, (f"A member that is not listed counts as a group of its own: {gaps}.",)


def _are_groups(entries: Collection[Any], surely: bool = False) -> bool:
    """Labels may be tuples too, but they repeat. Lists of one are a column of labels, and of floats memberships."""
    first: Any = next(iter(entries), None)
    if not _is_group(type(first)) or not all(map(_is_group, set(map(type, entries)))):
        return False
    if all(isinstance(entry, Hashable) for entry in entries) and len(set(entries)) < len(entries):
        return False
    if surely or isinstance(first, set | frozenset):
        return True
    fractions = any(
        isinstance(member, float | np.floating) for member in islice(chain.from_iterable(entries), 1000)
    )
    return not fractions and any(len(entry) != 1 for entry in entries)


def _is_group(kind: type) -> bool:
    return issubclass(kind, Collection) and not issubclass(kind, str | bytes)


def _of_groups(groups: Collection[Any], labels: Array, argument: str) -> Members:
    sizes = np.fromiter(map(len, groups), np.intp)
    return Members.of(chain.from_iterable(groups), labels.repeat(sizes), argument)


def _of_sequence(value: Any, argument: str) -> Members:
    labels = np.asarray(value, None if hasattr(value, "dtype") else object)
    if labels.ndim == 2 and labels.shape[1] == 1 and isinstance(value, list | tuple):
        return _of_groups(value, np.arange(len(value)), argument)
    if labels.ndim != 1:
        raise InputError(f"{argument} must list groups of members, or hold one label for each member.")
    return Members.of(value.index if is_pandas(value) else range(len(labels)), labels, argument)


def _with_singletons(labels: Array, places: Ints) -> Array:
    """The labels at `places`, and a new one for each place that is -1."""
    count = np.count_nonzero(places < 0)
    if labels.dtype.kind in "iu":
        fresh = labels.max() + 1 + np.arange(count)
    else:
        fresh = np.array([f"(unlisted {i})" for i in range(count)], object)
    return np.append(labels, fresh)[np.where(places < 0, len(labels) + np.cumsum(places < 0) - 1, places)]


def _first(names: "pd.Index") -> str:
    return repr(names[:1].tolist()[0])
