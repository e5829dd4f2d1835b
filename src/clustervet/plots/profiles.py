"""A heat map of what sets each cluster apart."""

import numpy as np
from matplotlib.axes import Axes

from clustervet.analyses.profiles import Profiles
from clustervet.display import rounded
from clustervet.plots import style

_MOST_CLUSTERS = 120
_NUMBERED = 12, 24  # the most clusters and columns whose cells have room for a mean
_STRONG = 3.0  # standard deviations, at which the colours end


def heat_map(profiles: Profiles, ax: Axes) -> None:
    """The colour is the difference from the other rows; the figure, where there is room, the cluster's mean."""
    if not profiles.columns:
        style.say(ax, "Profiles", "No column stands out.")
        return
    shown, lines = style.largest(profiles.sizes, _MOST_CLUSTERS), profiles.columns[:_MOST_CLUSTERS]
    effects, means = (of[shown, : len(lines)].T for of in (profiles.effects, profiles.means))
    reach = float(np.clip(np.abs(effects).max(), 1, _STRONG))
    image = ax.imshow(effects, "RdBu_r", vmin=-reach, vmax=reach, aspect="auto", interpolation="none")
    style.colour_bar(ax, image, "difference, in standard deviations")
    numbered = len(shown) <= _NUMBERED[0] and len(lines) <= _NUMBERED[1] and "marker" not in profiles.kinds
    for (i, j), mean in np.ndenumerate(means) if numbered else ():
        text = (
            rounded(float(mean), float(np.ptp(means[i])) / 2)
            if profiles.kinds[i] == "amount"
            else f"{mean:.0%}"  # a cell has no room for the words of `percent`
        )
        ink = "white" if abs(effects[i, j]) > 0.6 * reach else "black"
        ax.text(j, i, text, ha="center", va="center", fontsize=8, color=ink)
    across = 0.6 if numbered else 0.2 if len(shown) <= 25 else 0.115
    style.enlarge(
        ax, max(3.2 + across * len(shown), 6.5), 2 + len(lines) * (0.2 if len(lines) <= 25 else 0.12)
    )
    style.name_ticks(ax, "x", range(len(shown)), profiles.clusters[shown])
    style.name_ticks(ax, "y", range(len(lines)), lines)
    title = (
        "Profiles" + ", with each cluster's mean" * numbered + style.of_many(len(shown), len(profiles.sizes))
    )
    style.describe(ax, title, "cluster")
