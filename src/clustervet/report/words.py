"""Numbers and lists as a sentence has them."""

from collections.abc import Iterable
from typing import Any

from clustervet.display import show

_LONGEST_NAME = 80


def name_of(label: Any) -> str:
    """With its middle cut if it is long: labels tend to differ at their ends."""
    text = str(label)
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 21]}…{text[-20:]}"


def listed(labels: Iterable[Any], most: int = 6) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    names = [name_of(label) for label in labels]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def clusters(labels: Iterable[Any]) -> str:
    """Such as "cluster 3", or "clusters 2 and 5"."""
    labels = list(labels)
    return f"cluster{'s' * (len(labels) != 1)} {listed(labels)}"


def opening(text: str) -> str:
    """With a capital, and users' labels left as they are."""
    return text[:1].upper() + text[1:]


def percent(share: float) -> str:
    """Never 0% for some, nor 100% for nearly all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def chance(pvalue: float) -> str:
    return "p < 0.001" if pvalue < 0.001 else f"p = {pvalue:.2g}"


def rounded(value: float, spread: float) -> str:
    """A value to the digits that matter in a column with this standard deviation."""
    places = 1 - int(f"{spread:e}".partition("e")[2] or 0)
    return f"{round(value, places) + 0.0:,.{max(places, 0)}f}" if -12 < places < 6 else show(value)
