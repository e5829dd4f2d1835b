"""What all plots share: colours that colour-blind readers can tell apart, and users' text kept as text."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.transforms import ScaledTranslation

from clustervet.arrays import Array, Floats, Ints
from clustervet.display import as_text, shortened
from clustervet.inputs import partition

# Okabe and Ito's palette, less its yellow, which is lost on white.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#333333")
BLUE, ORANGE, RED, INK, GREY = COLOURS[0], COLOURS[1], COLOURS[5], COLOURS[6], "#999999"
MARKERS = "os^Dvp<"  # one for each colour
MOST_GROUPS = 60
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_LONGEST = 22


def colour(group: int) -> str:
    return COLOURS[group % len(COLOURS)]


def unlike_colours(places: Floats) -> list[Floats]:
    """A colour for each place, as unlike those of the places nearby as a palette of forty allows."""
    from matplotlib import colormaps

    strong_first = colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)]), colormaps["tab20b"](range(20))
    palette = np.vstack(strong_first)[: max(len(places), 10), :3]
    unlike = np.linalg.norm(palette[:, None] - palette, axis=2)
    places, chosen = places / np.maximum(np.ptp(places, axis=0) if len(places) else 1, 1e-300), list[int]()
    for place in places:
        nearness = 1 / (np.linalg.norm(places[: len(chosen)] - place, axis=1) + 0.05) ** 2
        clash = np.exp(-((unlike[:, chosen] / 0.3) ** 2)) @ nearness
        uses = np.bincount(chosen, minlength=len(palette))
        chosen.append(int(np.lexsort((clash, uses))[0]))
    return list(palette[chosen])


def short(name: Any, longest: int = _LONGEST) -> str:
    """A label on one line, with its middle cut if it is long: labels tend to differ at their ends."""
    return shortened(as_text(name), longest, tail=8)


def largest(sizes: Array, most: int = MOST_GROUPS) -> Ints:
    """The groups that a plot has room for."""
    return partition.largest(sizes, most)


def of_many(shown: int, total: int, groups: str = "clusters") -> str:
    """What a title adds when a plot leaves groups out."""
    return f"\n(the {shown} largest of {total:,} {groups})" if shown < total else ""


def describe(ax: Axes, title: str, x: str = "", y: str = "") -> None:
    ax.set_title(title, loc="left", fontsize=11, **LITERAL)
    ax.set_xlabel(x, **LITERAL)
    ax.set_ylabel(y, **LITERAL)
    ax.spines[["top", "right"]].set_visible(False)


def name_ticks(ax: Axes, axis: str, places: Sequence[float] | Floats, names: Iterable[Any]) -> None:
    """Name groups along an axis, in a size and direction that keep the names apart."""
    texts = [short(name) for name in names]
    size = 9 if len(texts) <= 25 else 7
    if axis == "y":
        ax.set_yticks(places, texts, fontsize=size, **LITERAL)
    else:
        crowded = len(texts) * (max(map(len, texts), default=0) + 1) > 50
        ax.set_xticks(places, texts, fontsize=size, rotation=90 if crowded else 0, **LITERAL)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], **options: Any) -> None:
    """A legend beside the plot. Texts are set afterwards, since matplotlib drops those that start with _."""
    handles = [handle for handle, _ in entries]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if "loc" not in options else {}
    box = ax.legend(handles, ["-"] * len(handles), frameon=False, fontsize=9, **place, **options)
    for text, (_, name) in zip(box.get_texts(), entries, strict=True):
        text.set(text=name, **LITERAL)


def legend_below(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    """A legend under the x axis, where it covers no data and takes no width."""
    below = ax.transAxes + ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
    legend(ax, entries, loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=below, ncols=2)


def make_room(ax: Axes, lines: int, square: bool = False) -> None:
    """Enlarge the figure to hold `lines` named rows."""
    needed = 1.8 + 0.125 * lines
    enlarge(ax, needed * square, needed)


def enlarge(ax: Axes, width: float, height: float) -> None:
    """To at least these inches, if the figure is our own. The caller's figures keep their size."""
    figure = ax.get_figure()
    if figure is not None and figure.get_gid() == "clustervet":
        figure.figure.set_size_inches(*np.maximum(figure.figure.get_size_inches(), (width, height)))


def say(ax: Axes, title: str, reason: str) -> None:
    """In place of a plot that has nothing to show."""
    describe(ax, title)
    ax.text(0.5, 0.5, reason, ha="center", va="center", wrap=True, transform=ax.transAxes, **LITERAL)
    ax.set_axis_off()


def colour_bar(ax: Axes, image: AxesImage, meaning: str) -> None:
    """Inset, so that it takes no room from the caller's other Axes."""
    ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)), label=meaning)
