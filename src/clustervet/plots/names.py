"""Names written on a scatter plot, moved aside where they would cover one another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from rich.cells import cell_len

from clustervet.arrays import Floats
from clustervet.plots import style

_SIZE = 8  # points
_TURN = np.pi * (3 - np.sqrt(5))  # the golden angle, which spreads a spiral's points evenly
_TRIED = 2000


def name_in_place(
    ax: Axes, points: Floats, middles: Floats, names: Sequence[str], colours: Sequence[Any]
) -> None:
    """Each name in a box of its colour, at the free spot nearest to its middle; with a line to that, if it moved."""
    ax.set_aspect("auto")
    low, reach = points.min(axis=0), np.ptp(points, axis=0)
    reach = np.where(reach > 0, reach, 1)
    low, reach = low - 0.05 * reach, 1.1 * reach
    ax.set(xlim=(low[0], low[0] + reach[0]), ylim=(low[1], low[1] + reach[1]))
    room = np.array(ax.bbox.size) * 72 / ax.figure.dpi  # in points
    steps = np.arange(_TRIED)
    spiral = 5 * np.sqrt(steps)[:, None] * np.column_stack([np.cos(_TURN * steps), np.sin(_TURN * steps)])
    taken, halves = np.empty((0, 2)), np.empty((0, 2))
    for middle, name, colour in zip(middles, names, colours, strict=False):
        half, home = (
            np.array([0.32 * _SIZE * cell_len(name) + 3, 0.5 * _SIZE + 2.5]),
            (middle - low) / reach * room,
        )
        spots = (home + spiral).clip(half, np.maximum(room - half, half))
        covered = (np.abs(spots[:, None] - taken) < half + halves).all(axis=2).sum(axis=1)
        spot = spots[covered.argmin()]
        taken, halves = np.vstack([taken, spot]), np.vstack([halves, half])
        at = low + spot / room * reach
        if (np.abs(spot - home) > half).any():
            ax.plot(*np.transpose([middle, at]), color=style.INK, lw=0.5, marker=".", ms=3, markevery=[0])
        # A box, since an outline would turn the text into paths: megabytes of them in some scripts.
        box = {"facecolor": (1, 1, 1, 0.8), "edgecolor": colour, "linewidth": 1.2, "pad": 1.2}
        ax.text(at[0], at[1], name, ha="center", va="center", fontsize=_SIZE, bbox=box, **style.LITERAL)
