"""The evidence, laid out for a reader."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from clustervet.analyses import traits
from clustervet.clusterers import in_words
from clustervet.display import chance, counted, listed, name_of, percent, show
from clustervet.engine import Scores
from clustervet.engine.scores import TITLES
from clustervet.indices import INDICES, Index
from clustervet.report.decision import Decision
from clustervet.report.evidence import Evidence
from clustervet.report.summary import Block, Chapter, Figure
from clustervet.report.tables import Lines, Prose, Rounded

_TITLES = TITLES | {"external": "Agreement with known classes", "tree": "Fit of a tree"}
_CONFUSION_SIDE = 12
_FIRST = ("silhouette", "dbcv", "davies_bouldin", "calinski_harabasz", "adjusted_rand", "matching_accuracy")
_CLUSTER_COLUMNS = {
    "silhouette": "silhouette",
    "nearest": "nearest",
    "grade": "border",
    "hides_groups": "subgroups",
    "stability": "stability",
    "reproducibility": "reproducibility",
    "near_border": "near a border",
    "class": "main class",
    "purity": "purity",
}
_GLANCED = {"cluster": "cluster", "size": "size", "grade": "border", "reproducibility": "reproducibility"}
_AT_A_GLANCE, _ROOMY = 40, 8  # clusters that get a line in a terminal; and that get as many as they need
_CAPTIONS = {
    "embedding": "The picture is yours. Every test ran in the features, and none in the picture.",
    "merges": "The weakest boundary goes first, and the new cluster is judged again. A small p would be a valley.",
    "profiles": "Each cluster against the other rows. Red is high, and blue is low.",
    "projection": "Flattening loses detail: clusters that overlap here may be apart in the full table.",
    "silhouette": "Each row's fit to its cluster, from -1 to 1. Wide, even bands are compact clusters.",
    "similarity": "Distinct clusters are dark squares on the diagonal, with light between them.",
    "vat": "The same distances, ordered without the labels. Dark squares are groups.",
    "confusion": "A good match has one dark cell in each row and column.",
    "curves": "What each number of clusters gains. Look for a peak, or a bend.",
    "splits": "Real groups keep together as more clusters are asked for; arbitrary ones reshuffle.",
    "null": "The algorithm finds clusters in data without groups too. The line should lie well outside those.",
    "stability": "A long bar is a cluster that comes back. That proves little where arbitrary cuts do too.",
    "candidates": "Merit grows with each boundary that lies in a thin region, and falls with each that does not.",
    "dendrogram": "Long stems are well-parted groups.",
    "cophenetic": "The nearer to a rising line, the better the tree keeps the distances.",
}

Blocks = Iterator[Block]


def chapters(e: Evidence, decision: Decision) -> list[Chapter]:
    """Those that have something to show."""
    parts = {
        "The clusters": _clusters(e),
        "Clusters to merge": _merging(e),
        "What sets each cluster apart": _profiles(e, decision),
        "Rows most likely misplaced": _misplaced(e, decision),
        "Known classes": classes_of(e.scores),
        "Are there groups, and how many?": _groups(e, decision),
        "Against chance, and on other rows": _resampling(e, decision),
        "Indices": _indices(e),
    }
    return [Chapter(title, blocks) for title, part in parts.items() if (blocks := list(part))]


def picture(e: Evidence) -> Figure:
    return Figure("projection", _CAPTIONS["embedding" if e.sketch.embedding else "projection"])


def _figures(*kinds: str) -> list[Figure]:
    return [Figure(kind, _CAPTIONS[kind]) for kind in kinds]


def _clusters(e: Evidence) -> Blocks:
    if e.partition.k:
        shown, table = e.shown, e.clusters
        columns: dict[str, Any] = {name: table[name][shown] for name in ("cluster", "size")}
        columns["share"] = e.partition.mass[shown] / e.partition.mass.sum() * e.partition.coverage
        for name, title in _CLUSTER_COLUMNS.items():
            if name in table.columns and (name != "grade" or e.partition.k > 1):
                estimated = name == "silhouette" and e.silhouette.estimated
                columns[title + " (estimated)" * estimated] = table[name][shown]
        cut = f"The {len(shown)} largest of {e.partition.k:,} clusters" if len(shown) < e.partition.k else ""
        yield Rounded(columns, cut, labels=("nearest", "main class"))
        if "border" in columns:
            yield 'Border: the weakest with a neighbour. A cluster stands if that is a "gap", or "touching" but thin.'
        yield from [" ".join(e.separation.notes)] if e.separation and e.separation.notes else []


def _merging(e: Evidence) -> Blocks:
    if e.merging:
        first, *more = e.merging.steps
        yield e.merging.verdict + f" No valley shows between them ({chance(first.pvalue)})." * (not more)
        yield from _figures("merges") if more else []


def _profiles(e: Evidence, decision: Decision) -> Blocks:
    names = e.partition.names[e.shown].tolist()
    if e.profiles:
        found = e.profiles.by_cluster()
        heading = "what stands out (mean or share of the rows, against the other clusters)"
        yield from _figures("profiles") if e.profiles.columns else []
        yield Prose({"cluster": names, heading: [traits.in_full(found[name]) for name in names]})
        if decision.has_groups is False:
            yield "Slices of one cloud differ too, so these differences do not make the clusters real."
    if e.examples:
        quoted = any(example.text for example in e.examples)
        cells = {
            name: [f"“{one.text}”" if quoted else name_of(one.row) for one in own]
            for name, own in groupby(e.examples, lambda example: example.cluster)
        }
        rows = [(" " if quoted else "; ").join(own) for own in cells.values()]
        yield Prose({"cluster": list(cells), "typical rows": rows})


def glance(e: Evidence) -> Blocks:
    """A line for each of the largest clusters."""
    if e.partition.k < 2:
        return
    places, found = e.partition.largest(_AT_A_GLANCE), e.profiles.by_cluster() if e.profiles else {}
    columns = {
        title: e.clusters[name][places] for name, title in _GLANCED.items() if name in e.clusters.columns
    }
    if "reproducibility" in columns:
        columns["reproducibility"] = np.array([*map(percent, columns["reproducibility"])], object)
        columns = {title: cells for title, cells in columns.items() if title != "border" or e.has_groups}
    roomy = len(places) <= _ROOMY and not (e.profiles and {"marker", "keyword"} & {*e.profiles.kinds})
    worded = traits.in_full if roomy else traits.in_brief
    described = [worded(found[name]) if found else "" for name in columns["cluster"].tolist()]
    cut = f"The {len(places)} largest of {e.partition.k:,} clusters" * (len(places) < e.partition.k)
    yield (Prose if roomy else Lines)(columns | {"what stands out" * bool(found): described}, cut)


def _misplaced(e: Evidence, decision: Decision) -> Blocks:
    if (near := e.neighbourhood) and decision.has_groups is not False:
        found = (
            "Most of these rows' nearest neighbours are in another cluster."
            if len(near.misplaced)
            else "None was found."
        )
        looked = (
            f" The search took {counted(near.rows, 'row')} at random, and those with the worst silhouettes."
        )
        estimated = " Their silhouettes are estimated." * (e.silhouette.estimated and len(near.misplaced) > 0)
        yield found + looked * near.estimated + estimated
        yield from [near.misplaced] if len(near.misplaced) else []


def classes_of(scores: Scores) -> Blocks:
    if (table := scores.contingency) is not None:
        yield from (
            table.sections() if max(table.shape) <= _CONFUSION_SIDE else filter(None, [scores.classes])
        )
        yield from _figures("confusion")


def _groups(e: Evidence, decision: Decision) -> Blocks:
    if e.tendency:
        sentence, *rest = map(str, e.tendency.sections())
        if decision.has_groups and not e.tendency.clustered:
            sentence = (
                f"Without the labels, a search would not be sure of groups ({chance(e.tendency.pvalue)})."
            )
        yield " ".join([sentence, *rest])
    if e.choice and e.choice.k > 1:
        yield f"The search's answer: {e.choice.verdict}"
        yield from e.segmentation.choice() if e.segmentation else []
        yield from e.choice.nesting()
    yield from _figures(*["similarity"] * (e.partition.k > 0), "vat", *["curves", "splits"] * bool(e.choice))
    yield from _figures("candidates") if "better_clustering" in decision.findings else []


def _resampling(e: Evidence, decision: Decision) -> Blocks:
    if test := e.significance:
        blind = (
            f"The silhouette of {in_words(test.clusterer)} is no higher than on data without groups "
            f"({chance(test.pvalue)}). It rewards round clusters, and so cannot see these; they stand by their borders."
        )
        yield " ".join([blind if e.is_clean and not test.significant else test.verdict, *test.notes])
    if e.stability:
        yield " ".join([e.stability.verdict, *e.stability.notes])
    if e.hierarchy:
        sampled = f", on a sample of {e.hierarchy.tree.n:,} rows" if e.hierarchy.tree.n < e.rows else ""
        yield f"The tree's cophenetic correlation is {show(e.hierarchy['cophenetic'])}{sampled}; 1 keeps all distances."
    drawn = {
        "null": e.significance,
        "stability": e.stability,
        "dendrogram": e.hierarchy,
        "cophenetic": e.hierarchy,
    }
    yield from _figures(*(kind for kind, result in drawn.items() if result))


def _indices(e: Evidence) -> Blocks:
    yield from _figures("silhouette") if not e.silhouette.reason else []
    yield from readings_of(e.scores)
    yield from filter(None, [e.scores.uncertain])


def readings_of(scores: Scores) -> Blocks:
    undefined = dict[str, list[str]]()
    for kind, title in _TITLES.items():
        indices = [
            INDICES[name]
            for name, value in scores.items()
            if INDICES[name].kind == kind and not math.isnan(value)
        ]
        indices.sort(key=lambda index: (*_FIRST, index.name).index(index.name))
        title += scores.scope_of(kind)
        columns = {
            "index": [index.name for index in indices],
            "value": [scores[index.name] for index in indices],
            "how to read it": [_reading(index, scores.intervals.get(index.name)) for index in indices],
        }
        yield from [Prose(columns, title)] if indices else []
    for name, reason in scores.reasons.items():
        undefined.setdefault(reason, []).append(name)
    for reason, names in undefined.items():
        yield f"No value for {listed(names, len(names))}: {reason}."


def _reading(index: Index, interval: tuple[float, float] | None) -> str:
    estimated = "Estimated (95% interval {} to {}). ".format(*map(show, interval)) if interval else ""
    better = f"{index.direction.capitalize()} is better" if index.direction else "Neither way is better"
    return f"{estimated}{better} ({index.range_text}). {index.meaning}"
