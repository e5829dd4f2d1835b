"""Draw the manual's pictures into docs/images, with `cv.plot`: python docs/figures.py

The guides' pictures use the data of the examples beside them. docs/report.png is a screenshot, and is not made here.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import clustervet as cv

DOCS = Path(__file__).parent
FEATURES = ["age", "income", "visits", "basket"]
DOTS_PER_INCH = 80


def customers():
    return pd.read_csv(DOCS.parent / "examples/customers.csv", index_col="customer_id")


def panels(count, width, height):
    return Figure((width, height), layout="constrained").subplots(1, count)


def profiles():
    report = cv.vet(customers()[[*FEATURES, "segment"]], "segment", scale="standard")
    return cv.plot(report, "profiles")


def segments():
    rng = np.random.default_rng(0)
    wealth = rng.normal(size=(3000, 1))
    amounts = rng.lognormal(wealth + np.array([7, 5, 4]), 0.2)
    return cv.plot(cv.vet(amounts, k=range(4, 7), scale="log"), "projection", ax=panels(1, 6, 3))


def splits():
    table = customers()
    X = (table[FEATURES] - table[FEATURES].mean()) / table[FEATURES].std()
    candidates = {
        "ours": table["segment"],
        "k-means": "kmeans:k=4",
        "Ward": "ward:k=3",
        "DBSCAN": "dbscan:eps=0.3",
    }
    return cv.plot(cv.compare(X, candidates, rng=0), "splits", ax=panels(1, 6, 3.4))


def recheck():
    table = customers()
    old, new = table[:300], table[300:]
    later = new[new["known_class"] != "family"].copy()
    later.loc[later["known_class"] == "professional", "visits"] += 4
    return cv.plot(cv.recheck(old[FEATURES], old["known_class"], later, scale="standard"), "rows")


def grades():
    """Two Gaussians at three distances, cut midway. Each title is the grade that `separation` gives."""
    noise = np.random.default_rng(0).normal(size=(600, 2))
    for ax, distance in zip(panels(3, 10, 2.8), (9, 4.2, 0), strict=True):
        X = noise + np.repeat([[-distance / 2, 0], [distance / 2, 0]], 300, axis=0)
        labels = np.where(X[:, 0] < 0, "left", "right")
        cv.plot(X, labels=labels, ax=ax)
        ax.get_legend().remove()
        ax.set(xlabel="", ylabel="")
        ax.set_title(cv.separation(X, labels).clusters["grade"][0], loc="left")
    return ax


def branches():
    X = np.random.default_rng(0).normal(size=(240, 2)) + np.repeat([0, 8, 30], 80)[:, None]
    return cv.plot(cv.hierarchy(X, "ward", support=True, rng=0), ax=panels(1, 7, 4))


if __name__ == "__main__":
    (DOCS / "images").mkdir(exist_ok=True)
    for draw in (profiles, segments, splits, recheck, grades, branches):
        draw().figure.savefig(DOCS / f"images/{draw.__name__}.png", dpi=DOTS_PER_INCH)
