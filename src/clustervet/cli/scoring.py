"""The work of the commands about indices: score, compare and indices."""

import re
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from clustervet.analyses.evaluate import agreement, as_case, evaluate
from clustervet.cli.job import Job
from clustervet.cli.options import Scoring
from clustervet.cli.output import print_json, print_sections, write
from clustervet.cli.values import split
from clustervet.engine import Scores
from clustervet.engine.scores import TITLES
from clustervet.errors import InputError
from clustervet.files import Dataset
from clustervet.indices import select
from clustervet.indices.registry import FITS, Kind

_KINDS: list[Kind] = [*FITS, "external", "tree"]
_FACTS = ("name", "kind", "direction", "range", "metrics", "default", "meaning", "definition", "citation")


def scores_of(job: Job, scoring: Scoring, seed: int, labels: Any, names: list[str] | str | None) -> Scores:
    data = job.data
    if data.X is None:
        return agreement(data.truth, labels, indices=names, sample_weight=data.weights)
    if scoring.tolerance is None:
        return evaluate(job.space, labels, indices=names, rng=seed, **job.scoring(scoring))
    from clustervet.report.measures import measure

    case = as_case(job.space, labels, **job.scoring(scoring))
    chosen = select(names, case.kinds)
    return measure(case, chosen, names is not None, scoring.tolerance, np.random.default_rng(seed))[0]


def candidates_of(data: Dataset, algorithms: Sequence[str] | None, k: int | None) -> dict[str, Any]:
    """The columns of labels, and the algorithms with `k` wherever they lack one."""
    from clustervet.clusterers import as_clusterer

    candidates: dict[str, Any] = dict(data.labels)
    # A comma before NAME=VALUE goes on with the parameters; any other starts the next algorithm.
    for text in (part for given in algorithms or () for part in re.split(r",(?!\s*\w+\s*=)", given)):
        clusterer = as_clusterer(text)
        if k and clusterer.takes("k") and "k" not in clusterer.params:
            clusterer = clusterer.with_params(k=k)
        candidates[str(clusterer) + " (fitted)" * (str(clusterer) in data.labels)] = clusterer
    if len(candidates) < 2:
        raise InputError(
            "compare needs two candidates or more: give --labels A,B, or --algorithm kmeans,ward --k 3"
        )
    return candidates


def explain(names: Sequence[str] | None, as_json: bool) -> None:
    from clustervet.report.tables import Prose
    from clustervet.report.text import prose

    chosen = select(split(names) or "all", _KINDS)
    if as_json:
        print_json({"indices": [{fact: getattr(index, fact) for fact in _FACTS} for index in chosen]})
    elif names:
        for index in chosen:
            better = f", {index.direction} is better" if index.direction else ""
            metrics = f" Metrics: {', '.join(index.metrics)}." if index.metrics else ""
            source = f" Source: {index.citation}." if index.citation else ""
            print_sections(
                [
                    f"{index.name} ({index.range_text}{better}). {index.meaning} {index.definition}{metrics}{source}",
                    "",
                ]
            )
    else:
        for kind in _KINDS:
            own = [index for index in chosen if index.kind == kind]
            columns = {
                "index": [index.name for index in own],
                "better": [index.direction for index in own],
                "range": [index.range_text for index in own],
                "how to read it": [
                    index.meaning + " On request only." * (not index.default) for index in own
                ],
            }
            write(prose(Prose(columns, TITLES[kind])) + "\n", sys.stdout)
