"""The criteria's curves, for the choice of k."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from clustervet.analyses.choose_k import Choice
from clustervet.arrays import Array, Floats
from clustervet.errors import InputError
from clustervet.indices import INDICES
from clustervet.plots import style

_CRITERIA = ("merit", "sse", "silhouette", "gap", "bic", "stability", "calinski_harabasz", "davies_bouldin")
_TOGETHER = 4


def curves(result: Choice, ax: Axes, criterion: str | None = None) -> None:
    """One criterion against k; by default the main ones, one above the other within `ax`."""
    table = result.curves
    offered = [name for name in _CRITERIA if name in table.columns and np.isfinite(table[name]).any()]
    if criterion is not None and criterion not in offered:
        raise InputError(f"criterion must be one of {', '.join(offered)}; got {criterion!r}.")
    names = [criterion] if criterion else offered[:_TOGETHER]
    title = f"Choosing {result.parameter}: {style.short(result.value)}"
    if not names:
        style.say(ax, title, "No criterion is defined for these data.")
        return
    x = _places(table[result.parameter], ax)
    style.describe(ax, title, result.parameter)
    margin = 0.04 * np.ptp(x) or 1
    ax.set_xlim(float(x.min() - margin), float(x.max() + margin))
    panels = [ax] if len(names) == 1 else _stacked(ax, len(names))
    entries: dict[str, Artist] = {}
    for name, panel in zip(names, panels, strict=True):
        entries |= _curve(result, name, x, panel)
        if panel is not ax:
            panel.set_ylabel(name.replace("_", "\n"), fontsize=9)
    style.legend_below(ax, [(artist, name) for name, artist in entries.items()])


def _places(values: Array, ax: Axes) -> Floats:
    """Numbers of clusters lie on a number line, and other parameters' values at even steps."""
    if values.dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        return values.astype(np.float64)
    named = np.arange(0, len(values), -(-len(values) // 20))
    style.name_ticks(
        ax, "x", named.tolist(), (f"{v:.3g}" if isinstance(v, float) else v for v in values[named])
    )
    return np.arange(len(values), dtype=np.float64)


def _stacked(ax: Axes, count: int) -> list[Axes]:
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    panels = [
        ax.inset_axes((0, 1 - (i + 1) / count, 1, 0.88 / count), xlim=ax.get_xlim()) for i in range(count)
    ]
    for panel in panels:
        panel.set_xticks([])
        panel.spines[["top", "right"]].set_visible(False)
        panel.locator_params("y", nbins=3)
        panel.tick_params(labelsize=8)
    return panels


def _curve(result: Choice, name: str, x: Floats, ax: Axes) -> dict[str, Artist]:
    table, marks = result.curves, dict[str, Artist]()
    y, values = np.where(np.isfinite(table[name]), table[name], np.nan), table[result.parameter].tolist()
    errors = table[f"{name}_se"] if f"{name}_se" in table.columns else None
    ax.errorbar(x, y, errors, color=style.BLUE, marker="o", ms=3, lw=1.2, elinewidth=0.8, capsize=2)
    if result.value in values:
        marks["the answer"] = ax.axvline(x[values.index(result.value)], color=style.INK, ls="--", lw=1)
    chosen = result.elbows if name == "sse" and result.parameter == "k" else [result.choices.get(name)]
    if at := [values.index(value) for value in chosen if value in values]:
        label, marker = ("elbow", "s") if name == "sse" else ("the curve's own choice", "o")
        marks[label] = ax.plot(x[at], y[at], marker, ms=9, mfc="none", mec=style.RED, mew=1.5, clip_on=False)[
            0
        ]
    better = "lower" if name == "bic" else INDICES[name].direction if name in INDICES else "higher"
    ax.set_ylabel(f"{name} ({better} is better)", fontsize=9)
    ax.yaxis.set_major_formatter(_compact)
    ax.margins(y=0.15)
    return marks


def _compact(value: float, _: float) -> str:
    return EngFormatter(sep="")(value) if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"
