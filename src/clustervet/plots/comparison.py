"""Candidate clusterings side by side."""

from matplotlib.axes import Axes

from clustervet.analyses.compare import Comparison
from clustervet.errors import InputError
from clustervet.indices import INDICES
from clustervet.plots import style


def candidates(result: Comparison, ax: Axes, index: str | None = None) -> None:
    """The candidates, best first, by what ranked them or by one `index`."""
    table = result.table
    offered = [name for name in table.columns if name == "merit" or name in INDICES]
    index = index or offered[0]
    if index not in offered:
        raise InputError(f"index must be one of {', '.join(offered)}; got {index!r}.")
    shown = min(len(table), style.MOST_GROUPS)
    values = table[index][:shown].astype(float)
    drawn = [value if abs(value) < float("inf") else 0 for value in values]
    bars = ax.barh(range(shown), drawn, 0.7, color=[style.BLUE, *[style.GREY] * (shown - 1)])
    ax.bar_label(
        bars, ["undefined" if value != value else f"{value:.3g}" for value in values], padding=3, size=8
    )
    ax.margins(x=0.15)
    ax.set_ylim(shown - 0.4, -0.6)
    style.make_room(ax, shown)
    style.name_ticks(ax, "y", range(shown), table["candidate"][:shown])
    direction = INDICES[index].direction if index in INDICES else "higher"
    style.describe(ax, "Candidates, best first", index + (f" ({direction} is better)" if direction else ""))


def agreement(result: Comparison, ax: Axes) -> None:
    """The adjusted Rand index of each two candidates."""
    names = result.agreement[result.agreement.columns[0]][: style.MOST_GROUPS]
    matrix = result.agreement_matrix[: len(names), : len(names)]
    image = ax.imshow(matrix, "Blues", vmin=0, vmax=1, interpolation="none")
    style.colour_bar(ax, image, "adjusted Rand (1: the same clusters)")
    style.make_room(ax, len(names) + 8, square=True)
    for axis in "xy":
        style.name_ticks(ax, axis, range(len(names)), names)
    style.describe(ax, "How far the candidates agree")
