"""Numbers and lists as a sentence has them."""

from collections.abc import Iterable
from typing import Any

from clustervet.display import listed, show


def clusters(labels: Iterable[Any]) -> str:
    """Such as "cluster 3", or "clusters 2 and 5"."""
    labels = list(labels)
    return f"cluster{'s' * (len(labels) != 1)} {listed(labels)}"


def opening(text: str) -> str:
    """With a capital, and users' labels left as they are."""
    return text[:1].upper() + text[1:]


def rounded(value: float, spread: float) -> str:
    """A value to the digits that matter in a column with this standard deviation."""
    places = 1 - int(f"{spread:e}".partition("e")[2] or 0)
    return f"{round(value, places) + 0.0:,.{max(places, 0)}f}" if -12 < places < 6 else show(value)
