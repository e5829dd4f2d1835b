"""Check the indices against values from R, scikit-learn and genieclust.

    python -m benchmarks.reference FOLDER

FOLDER holds NAME.csv (features x1.., `truth`, `kmeans`, perhaps `dbscan`) beside NAME.json (expected values),
with dbscan/NAME.json, dbcv_unique/chains.* and mixed_planttraits.*. The tables may not be redistributed.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import clustervet as cv
from clustervet.spaces import as_space

# Not offered, or records of one tool's way of breaking ties.
SKIPPED = {"xie_beni", "dbcv_hdbscan", "dbcv_kdbcv"}


def flat_values(table, labels):
    X, values = table.filter(regex=r"^x\d"), {}
    values |= cv.evaluate(X, table[labels], truth=table.get("truth"), indices="all")
    for metric in ("manhattan", "cosine", "sqeuclidean"):
        values[f"silhouette_{metric}"] = cv.silhouette(X, table[labels], metric=metric).value
    return values | {
        f"cophenetic_{name}": tree["cophenetic"] for name, tree in cv.hierarchy(X).linkages.items()
    }


def mixed_values(table):
    X, rows = table.drop(columns="pam"), np.arange(len(table))
    distances = as_space(X, "gower").block(rows, rows)
    return {
        "silhouette_gower": cv.silhouette(X, table["pam"], metric="gower").value,
        "gower_mean": distances[np.triu_indices(len(rows), 1)].mean(),
    }


def values_for(path, folder):
    if path.parent.name == "dbscan":
        return flat_values(pd.read_csv(folder / f"{path.stem}.csv"), "dbscan")
    table = pd.read_csv(path.with_suffix(".csv"))
    return (
        mixed_values(table)
        if "pam" in table
        else flat_values(table, "kmeans" if "kmeans" in table else "label")
    )


def agrees(value, entry):
    """Within 1e-9, or within the span that other tools reach where ties decide."""
    low, high = entry.get("tie_range", (entry["value"],) * 2)
    return math.isclose(value, min(max(value, low), high), rel_tol=1e-9, abs_tol=1e-12)


def main(folder):
    outcomes = []
    for path in sorted(folder.rglob("*.json")):
        values = values_for(path, folder)
        for name, entry in json.loads(path.read_text()).items():
            if name not in SKIPPED:
                outcomes.append(agrees(values[name], entry))
                if not outcomes[-1]:
                    print(f"{path.relative_to(folder)} {name}: {values[name]!r}, expected {entry}")
    print(f"reference: {sum(outcomes)} passed, {outcomes.count(False)} failed")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
