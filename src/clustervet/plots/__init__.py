"""Result -> Axes. Nothing here uses pyplot, and matplotlib is imported on first use."""

from clustervet.plots.choose import plot

__all__ = ["plot"]
