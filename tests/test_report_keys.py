"""The report's JSON keeps every key of format 1, with its type.

report_keys.json holds `keys_of_reports()` as the first release of that format gave it. It changes only with
`format_version`.
"""

import json
from collections import defaultdict
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

import clustervet as cv
from clustervet.cli import main


def keys_of_reports():
    """For each object and each type, the keys whose values have that type. [] marks the items of a list."""
    groups = np.arange(150) % 3
    X = np.random.default_rng(0).normal(size=(150, 2)) + np.array([[0, 0], [9, 0], [0, 9]])[groups]
    table = pd.DataFrame(X, columns=["a", "b"]).assign(kind=np.array(["x", "y", "z"])[groups])
    misplaced = np.where(np.arange(150) < 15, (groups + 1) % 3, groups)
    customers, printed = Path(__file__).parent.parent / "examples/customers.csv", StringIO()
    options = "--labels segment --truth known_class --scale standard --json --require silhouette>=0"
    with redirect_stdout(printed):
        main(["report", str(customers), *options.split()])
    found = defaultdict(lambda: defaultdict(set))

    def walk(parent, key, value):
        if isinstance(value, dict):
            for name, item in value.items():
                walk(f"{parent}.{key}".strip("."), name, item)
        elif isinstance(value, list):
            for item in value:
                walk(parent, f"{key}[]", item)
        elif value is not None:
            found[parent][type(value).__name__].add(key)

    walk("", "", json.loads(printed.getvalue()))
    walk("", "", cv.vet(table, misplaced, truth=groups, clusterer="average", rng=0).to_dict())
    walk("", "", cv.vet(X, clusterer="kmeans", rng=0).to_dict())
    return found


def test_no_key_of_format_1_is_lost_or_changes_its_type():
    released, found = json.loads(Path(__file__).with_name("report_keys.json").read_text()), keys_of_reports()
    lost = [
        (parent, key, kind)
        for parent, kinds in released.items()
        for kind, keys in kinds.items()
        for key in keys.split(" | ")
        if key not in found[parent][kind]
    ]
    assert lost == []
