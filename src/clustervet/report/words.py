"""Numbers and lists as a sentence has them."""

from collections.abc import Iterable
from typing import Any

from clustervet.display import listed


def clusters(labels: Iterable[Any], noun: str = "cluster") -> str:
    """Such as "cluster 3", or "clusters 2 and 5"."""
    labels = list(labels)
    return f"{noun}{'s' * (len(labels) != 1)} {listed(labels)}"


def opening(text: str) -> str:
    """With a capital, and users' labels left as they are."""
    return text[:1].upper() + text[1:]
