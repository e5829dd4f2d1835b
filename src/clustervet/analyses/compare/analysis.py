"""Score every candidate in one pass, and rank them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from clustervet.analyses.compare.candidates import by_name, labellings
from clustervet.analyses.compare.merits import BY_VALLEYS, Merits, by_boundaries, by_indices
from clustervet.analyses.compare.result import Comparison
from clustervet.analyses.evaluate import as_case
from clustervet.analyses.noise_penalty import sign, unit_to_score_in
from clustervet.arrays import Ints, Seed
from clustervet.clusterers import Pool, is_clusterer
from clustervet.display import Table, as_text, show, spelled
from clustervet.engine import Case, Scores, score, score_many
from clustervet.errors import InputError
from clustervet.indices import INDICES, Index, select
from clustervet.indices.registry import Kind
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.classes import as_classes
from clustervet.inputs.memberships import is_soft
from clustervet.inputs.rows import is_column
from clustervet.inputs.settings import as_generator
from clustervet.runtime.replicates import Failure
from clustervet.spaces import Metric, as_space, features_beside
from clustervet.spaces.choose import by_node

_INPUTS = ("space", "partition", "groups", "truth", "memberships")


@takes_anndata
def compare(
    X: Any,
    candidates: Any,
    *,
    truth: Any = None,
    indices: str | Iterable[str] | None = None,
    rank_by: str | None = None,
    metric: Metric = "euclidean",
    noise_label: Any = -1,
    unknown_class: Any = None,
    rng: Seed = 0,
    **params: Any,
) -> Comparison:
    """Score several clusterings of the same rows, and rank them.

    The first of these that you give decides the ranking: `rank_by`; the named `indices`, by the mean rank on
    them; or `truth`, by the adjusted Rand index. With none of them, the best clustering is the one whose
    boundaries best follow the dips in the density of the data, or for a graph the one of highest modularity.

    When an internal index decides, it is penalised for noise and tiny clusters, so that a candidate cannot
    win by discarding its hard rows. A candidate whose value is undefined comes last.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation, as for `evaluate`.
    candidates : dict, list or frame
        The clusterings, under their names if it is a dict or a frame. Each is an array of labels, a table of
        soft memberships, the name of a column of `X`, or a clusterer to fit, such as "ward:k=3" or a
        scikit-learn estimator. A name that is both a column's and a clusterer's means the column. A candidate
        that fails gets a row with the reason.
    truth : array-like or str, optional
        The known class of each row, or the name of the column that holds it. It adds the external indices.
    indices : str or list of str, optional
        The names of the indices to compute, or "all". The default is that of `evaluate`.
    rank_by : str, optional
        The index that decides the ranking, such as "silhouette" or "davies_bouldin", in its own better
        direction. It is computed in addition to `indices`. An external index needs `truth`.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`.
    noise_label : label or None, default=-1
        The label of the rows that are in no cluster, or None if no label means that. Clusterers always mark
        noise with -1.
    unknown_class : label or list of labels, optional
        What marks a row of `truth` whose class is not known, as for `evaluate`.
    rng : int, Generator or None, default=0
        The seed for the clusterers.
    **params
        Parameters, such as `k=3`, for all the clusterers that take them.

    Returns
    -------
    Comparison
        The `best` candidate, and a `table` of them all.

    See Also
    --------
    Comparison.difference : Test whether two candidates differ by more than chance.
    choose_k : Search for the best clustering.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> x = np.random.default_rng(0).normal(size=200) + np.repeat([0, 10], 100)
    >>> candidates = {"mine": x > 0, "two": "kmeans:k=2", "five": "ward:k=5"}
    >>> cv.compare(x, candidates).best
    'two'
    >>> cv.compare(x, candidates, rank_by="sse").ranking
    ('five', 'two', 'mine')
    """
    named, rng = by_name(candidates), as_generator(rng)
    X, (truth,) = by_node(X, metric, truth=truth)
    given = {key: one for key, one in named.items() if is_column(X, one) or not is_clusterer(one)}
    arguments = {f"candidates[{key!r}]": one for key, one in given.items()}
    X, (truth, *aligned), notes = features_beside(X, metric, truth=truth, **arguments)
    named |= zip(given, aligned, strict=True)
    space = as_space(X, metric)
    classes = None if truth is None else as_classes(truth, unknown_class, space.n)
    kinds: dict[Kind, bool] = {
        "internal" if space.has_distances else "graph": True,
        "soft": any(map(is_soft, aligned)),
        "external": truth is not None,
    }
    chosen, asked = _indices(indices, rank_by, [kind for kind, applies in kinds.items() if applies])
    found = labellings(space, X, named, params, rng)
    failures = {
        key: one.reason.removeprefix("InputError: ") for key, one in found.items() if isinstance(one, Failure)
    }
    if len(failures) == len(found):
        raise InputError(f"No candidate could be scored. The first: {next(iter(failures.values()))}")
    cases = {
        key: as_case(space, labels, classes, noise_label=-1 if is_clusterer(named[key]) else noise_label)
        for key, labels in found.items()
        if key not in failures
    }
    scores = dict(zip(cases, score_many([*cases.values()], chosen), strict=True))
    merits = _merits([*cases.values()], [*scores.values()], asked)
    scores |= {key: _no_scores(chosen, reason) for key, reason in failures.items()}
    in_order = {key: scores[key] for key in named}
    return _ranked(cases, in_order, merits, failures, notes, classes is not None and not asked)


def comparison_of(pool: Pool, candidates: Mapping[Any, Ints]) -> Comparison:
    """Labellings of the judge's space, ranked by their boundaries, with no index."""
    cases = {key: as_case(pool.geometry.space, codes) for key, codes in candidates.items()}
    scores = {key: score(case, []) for key, case in cases.items()}
    return _ranked(cases, scores, by_boundaries([*cases.values()], pool), {}, [], False)


def _indices(
    names: str | Iterable[str] | None, rank_by: str | None, kinds: list[Kind]
) -> tuple[list[Index], list[Index]]:
    """The indices to compute, and those that the caller asks to rank by."""
    chosen = select(names, kinds)
    if rank_by is None:
        return chosen, [] if names is None or (isinstance(names, str) and names == "all") else chosen
    if not isinstance(rank_by, str):
        raise InputError(f"rank_by must name one index; got {rank_by!r}. To rank by several, give indices.")
    try:
        (deciding,) = select([rank_by], kinds)
    except InputError as error:
        raise InputError(f"{spelled('rank_by', rank_by)}: {error}") from None
    if deciding.direction is None:
        raise InputError(
            f"{spelled('rank_by', rank_by)}: No value of it is better than another. Use another index."
        )
    return chosen if deciding in chosen else [deciding, *chosen], [deciding]


def _ranked(
    cases: dict[Any, Case],
    scores: dict[Any, Scores],
    merits: Merits,
    failures: dict[Any, str],
    notes: list[str],
    by_truth: bool,
) -> Comparison:
    order = _order(merits, [scores[key] for key in cases])
    ranked = {key: (merits.values[at], merits.notes[at]) for at in order for key in [[*cases][at]]}
    table = _table(ranked | {key: (math.nan, reason) for key, reason in failures.items()}, cases, scores)
    return Comparison(
        best=None if np.isnan(merits.values).all() else next(iter(ranked)),
        ranking=(*ranked, *failures),
        reason=_reason(table, merits.basis, by_truth),
        ranked_by=merits.basis,
        table=table,
        scores=scores,
        failures=failures,
        notes=(*notes, *dict.fromkeys(note for case in cases.values() for note in case["notes"])),
        cases={
            key: Case(**{name: case[name] for name in _INPUTS if name in case}) for key, case in cases.items()
        },
    )


def _merits(cases: list[Case], scores: list[Scores], asked: list[Index]) -> Merits:
    directed = [index for index in asked if index.direction]
    if not directed and ("truth" in cases[0] or not cases[0]["space"].has_distances):
        directed = [INDICES["adjusted_rand" if "truth" in cases[0] else "modularity"]]
        scores = [score(case, directed) for case in cases]
    if any(unit_to_score_in(space := cases[0]["space"], index) != 1 for index in directed):
        inputs = ({name: case[name] for name in _INPUTS if name in case} for case in cases)
        cases = [Case(**own | {"space": space.divided(space.unit)}) for own in inputs]
        scores = score_many(cases, directed)
    return by_indices(cases, scores, directed) if directed else by_boundaries(cases)


def _order(merits: Merits, scores: Sequence[Scores]) -> list[int]:
    """Best first, and NaN last. Of equals, the one with less noise, and then the one given first."""
    return list(np.lexsort(-np.array([[one.coverage for one in scores], merits.values])))


def _no_scores(indices: Sequence[Index], reason: str) -> Scores:
    names = [index.name for index in indices]
    return Scores(dict.fromkeys(names, math.nan), dict.fromkeys(names, reason.rstrip(".")), {})


def _table(
    ranked: Mapping[Any, tuple[float, str]], cases: Mapping[Any, Case], scores: Mapping[Any, Scores]
) -> Table:
    merits = np.array([merit for merit, _ in ranked.values()])
    columns = {
        "candidate": list(ranked),
        "rank": [
            1 + int((merits > merit).sum() if merit == merit else np.sum(merits == merits))
            for merit in merits
        ],
        "clusters": [cases[key]["partition"].k if key in cases else 0 for key in ranked],
        "noise": [1 - scores[key].coverage if key in cases else math.nan for key in ranked],
        "merit": merits,
        **{name: [scores[key][name] for key in ranked] for name in scores[next(iter(ranked))]},
        "note": [note for _, note in ranked.values()],
    }
    return Table(columns, "Candidates")


def _reason(table: Table, basis: str, by_truth: bool) -> str:
    names, merits = [as_text(key) for key in table["candidate"]], table["merit"]
    if math.isnan(merits[0]):
        return f"No candidate can be ranked by {basis}. {table['note'][0]}"
    if basis in INDICES:
        merits = merits * sign(INDICES[basis])
    tied = [name for name, rank in zip(names[1:], table["rank"][1:], strict=True) if rank == 1]
    figures = show(merits[0])
    if tied:
        figures += f", level with {', '.join(tied)}"
    elif len(merits) > 1 and not math.isnan(merits[1]):
        figures += f", against {show(merits[1])} for {names[1]}"
    sentences = [
        f"No candidate follows valleys more than it cuts through groups. {names[0]} is best by the variance that it "
        "explains for its number of clusters."
        if basis == BY_VALLEYS and merits[0] <= 0 and not tied
        else f"{names[0]} is best by {basis}{' with the known classes' * by_truth} ({figures}).",
        table["note"][0],
    ]
    if by_truth:
        sentences.append("Leave out truth to rank by the data alone.")
    return " ".join(filter(None, sentences))
