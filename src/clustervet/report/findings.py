"""The findings of a report on a table: when each applies, what was seen, and what to try.

A condition takes the evidence, and whether the data hold `groups`: True, False, or None if that is not known.
"""

from clustervet.clusterers import in_words
from clustervet.display import chance, clauses, counted, listed, percent, show, spelled
from clustervet.report import words
from clustervet.report.advice import segments_step
from clustervet.report.causes import TAIL
from clustervet.report.decision import FINDINGS, Decision, is_untested
from clustervet.report.evidence import Evidence
from clustervet.report.registry import Registry, Wording, Wordings
from clustervet.report.summary import Finding
from clustervet.report.words import opening

UNSTABLE = 0.6  # mean Jaccard overlap
MUCH_NOISE = 0.2
_CLEAR_LEAD = 0.1  # nats of merit
_WEAK_MATCH = 0.5  # adjusted Rand
_MANY_STRAYS = 0.05
_WRONGED, _AT_HOME = 0.05, 0.95
_OF_A_KIND = 2  # more findings of one kind than this become one


def findings(e: Evidence, decision: Decision) -> list[Finding]:
    return worded(FINDINGS, e, decision)


def worded[E](registry: Registry[E], e: E, decision: Decision) -> list[Finding]:
    return [
        Finding(code, level, title, evidence, advice, list(clusters))
        for code, level in decision.findings.items()
        for title, evidence, advice, clusters in registry.worders[code](e)
    ]


def _judged(e: Evidence, groups: bool | None) -> bool:
    """Where there are no groups, how the clusters fall short of them is beside the point."""
    return groups is not False and not e.picture


@FINDINGS.add(warning=lambda e, groups: e.picture)
def picture(e: Evidence) -> Wordings:
    yield Wording(
        f"The columns {listed(e.picture, 3)} are a picture of the data",
        "t-SNE, UMAP and their kin make islands even out of noise, so a gap in them is no evidence of groups, and the "
        "indices flatter the clusters.",
        "Vet the same labels in the features that the picture was drawn from, such as the principal components, and "
        "pass the picture as the embedding, to draw on.",
    )


def _is_reproducible_cut(e: Evidence) -> bool:
    return bool(e.segmentation and e.segmentation.kind == "reproducible cut")


@FINDINGS.add(
    warning=lambda e, groups: groups is False and not _is_reproducible_cut(e),
    note=lambda e, groups: groups is False,
)
def no_groups(e: Evidence) -> Wordings:
    evidence = f"A search for gaps or thin regions in the data found none beyond chance ({chance(e.pvalue)})."
    advice = "Treat any clusters as convenient slices, not as kinds."
    if e.is_own_pick and e.partition.k == 1:
        advice = f"If you need segments all the same, give a range ({spelled('k', range(4, 7))})."
    if e.overlapping:
        evidence += " The classes differ, but they mingle where they meet, so no clustering would find them."
        advice = "Tell the classes apart with a classifier."
    elif e.partition.k > 1 and not e.silhouette.reason:
        evidence += (
            " Algorithms return clusters even for one even cloud, so the silhouette of "
            f"{e.silhouette.value:.2f} is no evidence of groups."
        )
    advice += (
        " If you expect groups, keep only the columns that should tell them apart, or collect more rows."
    )
    yield Wording(
        "No evidence of separated groups",
        evidence + " Groups that overlap much, or have few rows, can go unseen.",
        segments_step(e).what if e.is_cut else advice,
    )


@FINDINGS.add(warning=lambda e, groups: e.dominance)
def dominant_column(e: Evidence) -> Wordings:
    if found := e.dominance:
        several = len(found.columns) > 1
        yield Wording(
            f"The units of {listed(found.columns)} decide nearly all distances",
            f"{'They hold' if several else 'It holds'} {percent(found.share)} of the variance: "
            f"{listed(found.columns[:1])} has a standard deviation of {show(found.spread)}, and no other "
            f"column{' but these' * several} more than {show(found.next_spread)} ({listed([found.next_column])}). "
            "The other columns barely count in the indices.",
            f"Unless that is meant, put the columns on one scale ({spelled('scale', 'standard')}) and cluster "
            "again. Leave out a column that only names the rows.",
        )


@FINDINGS.add(note=lambda e, groups: e.outliers)
def outliers(e: Evidence) -> Wordings:
    found = e.outliers or []
    rows = list(dict.fromkeys(outlier.row for outlier in found))
    cells = (f"row {outlier.row} has {outlier.column} = {show(outlier.value)}" for outlier in found)
    yield Wording(
        f"{'Rows' if len(rows) > 1 else 'Row'} {listed(rows)} {'lie' if len(rows) > 1 else 'lies'} far from all others",
        f"{opening(listed(cells, 4))}, far beyond the rest of the column. That sways the indices; the verdict and "
        "the clusters' descriptions stand without it.",
        "Check for a typing error, or a code for a missing value. Correct the cell or leave the row out.",
    )


@FINDINGS.add(note=lambda e, groups: e.skew and not e.is_clean)
def skewed(e: Evidence) -> Wordings:
    if found := e.skew:
        yield Wording(
            "A few rows carry most of the variance",
            f"In {listed(found.columns)}, {percent(TAIL)} of the rows hold {percent(found.share)} of it on average. "
            "Clusters then set those rows apart, and lump all the others.",
            f"Put skewed amounts on a logarithmic scale ({spelled('scale', 'log')}) and cluster again.",
        )


@FINDINGS.add(
    warning=lambda e, groups: (
        e.restatement and (e.is_split_by_category or (e.restatement.feature and not e.is_clean))
    ),
    note=lambda e, groups: e.restatement,
)
def restates_category(e: Evidence) -> Wordings:
    if not (found := e.restatement):
        return
    names = listed(found.columns)
    evidence = f"{opening(percent(found.share))} of rows have their cluster's commonest value of {names}."
    if found.unrelated:
        title = f"The clusters only restate {names}" if found.same else f"The clusters are split by {names}"
        evidence += (
            " The measured columns tell little about that. A category puts a gap between its values, "
            "so the indices reward a split that tells nothing new."
        )
        advice = f"Leave {names} out, or give it less weight under the Gower metric, and cluster again."
    else:
        title = f"The clusters restate {names}"
        evidence += " Each value has a cluster of its own, so the clusters tell no more than that column."
        advice = (
            f"If {names} holds the labels themselves, leave it out of the features: it flatters every index."
            if found.feature
            else f"If that is no surprise, use {names} itself, or look for groups within each of its values."
        )
    yield Wording(title, evidence, advice)


@FINDINGS.add(
    warning=lambda e, groups: _judged(e, groups) and e.joined and not (e.is_split_by_category or e.is_cut)
)
def joined(e: Evidence) -> Wordings:
    evidence = (
        "No gap or thin region shows between them: they are slices of one group, or groups that overlap."
    )
    left = f", which leaves {counted(e.merging.k, 'cluster')}" if e.merging else ""
    merge = (
        f"Take the merged labels{left} ({spelled('report.merged.labels')}). "
        "Keep a split only if it is of use to you."
    )
    recut = "Their border may be in the wrong place, since gaps run inside them. Try another algorithm."
    if len(e.joined) > _OF_A_KIND:
        names = tuple(name for group in e.joined for name in group)
        sets = clauses([listed(group, 4) for group in e.joined], 5)
        yield Wording(
            f"{len(names):,} clusters run into a neighbour", f"{evidence} They are {sets}.", merge, names
        )
        return
    for group in e.joined:
        title, advice = (
            ("run into each other", recut) if {*e.lumped} >= {*group} else ("look like one group", merge)
        )
        yield Wording(f"{opening(words.clusters(group))} {title}", evidence, advice, tuple(group))


@FINDINGS.add(
    warning=lambda e, groups: _judged(e, groups) and e.lumped and not e.is_own_pick,
    note=lambda e, groups: groups and e.clusters_where("hides_groups"),
)
def hides_groups(e: Evidence) -> Wordings:
    names = e.lumped or e.clusters_where("hides_groups")
    named, one = opening(words.clusters(names)), len(names) == 1
    if e.lumped:
        yield Wording(
            f"{named} {'holds' if one else 'each hold'} more than one group",
            f"An empty gap runs through {'it' if one else 'each'}.",
            f"Ask for more clusters, or cluster the rows of {'this one' if one else 'each'} on their own.",
            tuple(names),
        )
    else:
        yield Wording(
            f"{named} {'has' if one else 'have'} subgroups",
            f"A thin region runs through {'it' if one else 'each'}. Groups often nest, so this is no fault.",
            "If finer groups are of use, look at the finer levels of the search, or cluster these rows on their own.",
            tuple(names),
        )


def _has_better(e: Evidence) -> bool:
    """Against clusters that show no fault, only a further group among the noise counts: the rest is a finer level."""
    if not (other := e.alternative) or e.is_split_by_category or is_untested(e):
        return False
    if other.is_merge and e.joined:  # which `joined` advises already
        return False
    own = max(other.own_merit, 0)
    if e.joined or e.lumped or e.partition.k < 2:
        return other.merit > own + _CLEAR_LEAD
    hidden = e.clusters_where("hides_groups")
    return (
        bool(e.noise and not hidden and other.k > e.partition.k)
        and other.merit > own / e.partition.coverage**2 + _CLEAR_LEAD
    )


@FINDINGS.add(warning=lambda e, groups: groups and _has_better(e))
def better_clustering(e: Evidence) -> Wordings:
    if other := e.alternative:
        yield Wording(
            f"Another clustering, into {other.k} clusters, fits clearly better",
            f"It comes from {in_words(other.method)}. {other.reason} Its merit is {other.merit:.2f}, against "
            f"{max(other.own_merit, 0):.2f} for these labels.",
            f"Get its labels with {spelled('cv.choose_k')}, and vet those.",
        )


@FINDINGS.add(
    warning=lambda e, groups: (
        _judged(e, groups) and e.stability and (e.clusters["stability"] < UNSTABLE).any()
    )
)
def unstable(e: Evidence) -> Wordings:
    if e.stability:
        names = tuple(e.partition.names[e.clusters["stability"] < UNSTABLE].tolist())
        yield Wording(
            f"{opening(words.clusters(names))} often {'dissolves' if len(names) == 1 else 'dissolve'} on other rows",
            f"When {in_words(e.stability.clusterer)} is run again on resampled rows, the best match overlaps "
            f"by less than {percent(UNSTABLE)} on average.",
            "Draw no conclusion from them. Try fewer clusters, or check that this algorithm made the labels.",
            names,
        )


@FINDINGS.add(
    warning=lambda e, groups: _judged(e, groups) and e.neighbourhood and e.neighbourhood.lost >= _MANY_STRAYS,
    note=lambda e, groups: _judged(e, groups) and e.neighbourhood and e.neighbourhood.strays >= _MANY_STRAYS,
)
def misplaced_rows(e: Evidence) -> Wordings:
    if near := e.neighbourhood:
        yield Wording(
            f"{'About ' * near.estimated}{percent(near.strays)} of the rows lie among another cluster",
            f"Most of their nearest neighbours have another label. For {percent(near.lost)} of all rows, nearly all "
            "do; the others lie along a border.",
            "Check the rows listed as misplaced, and that the labels were made from these rows, columns and scale.",
        )


@FINDINGS.add(warning=lambda e, groups: e.partition.k and e.noise >= MUCH_NOISE)
def much_noise(e: Evidence) -> Wordings:
    yield Wording(
        f"{opening(percent(e.noise))} of the rows are noise",
        f"They are in no cluster. By default the indices score only the other "
        f"{percent(1 - e.noise)}, and leaving out the hard rows flatters them.",
        "Unless that much background is expected, loosen the algorithm (for DBSCAN, a larger eps). "
        f"Compare runs with {spelled('cv.compare')}, which penalises noise.",
    )


@FINDINGS.add(
    note=lambda e, groups: _judged(e, groups) and e.partition.k > 1 and e.separation and e.untested.any()
)
def too_few_rows(e: Evidence) -> Wordings:
    names, sizes = tuple(e.partition.names[e.untested].tolist()), e.partition.sizes[e.untested]
    yield Wording(
        f"There are too few rows to judge {words.clusters(names)}",
        f"The smallest has {counted(int(sizes.min()), 'row')}. A cluster with few distinct rows among those read, "
        "or the border with one, cannot be told from a chance clump.",
        "Look at the small clusters' rows one by one: they may be outliers. Or ask for fewer clusters.",
        names,
    )


def _is_misshapen(e: Evidence) -> bool:
    """Whether the silhouette marks down many rows that lie well within clusters that stand."""
    near = e.neighbourhood
    sound = e.support and not e.joined and not e.outliers
    return bool(near and sound and near.at_home >= _AT_HOME and near.wronged >= _WRONGED)


@FINDINGS.add(note=lambda e, groups: _judged(e, groups) and _is_misshapen(e))
def not_round(e: Evidence) -> Wordings:
    if near := e.neighbourhood:
        dbcv = f" ({e.scores['dbcv']:.2f} here)" if e.scores.get("dbcv", 0) > 0 else ""
        yield Wording(
            "The clusters are not round and alike, so the silhouette understates them",
            f"{opening(percent(near.at_home))} of rows lie among their own cluster, yet {percent(near.wronged)} do so "
            f"with a silhouette below 0. Its value of {e.silhouette.value:.2f} assumes round clusters of like width.",
            f"Go by the gaps between the clusters, and by an index for any shape, such as dbcv{dbcv}. Do not tune by "
            "the silhouette.",
        )


@FINDINGS.add(note=lambda e, groups: e.scores.get("adjusted_rand", 1.0) < _WEAK_MATCH)
def classes_differ(e: Evidence) -> Wordings:
    value = e.scores["adjusted_rand"]
    yield Wording(
        f"The clusters {'only partly' if value > 0.1 else 'do not'} match the known classes",
        f"The adjusted Rand index is {value:.2f}, where chance gives 0 and a perfect match 1.",
        "See which classes are mixed or split. The columns may describe something other than the classes.",
    )


@FINDINGS.add(
    note=lambda e, groups: (e.category_share or 0) > 0.5 and not (e.is_clean or e.is_split_by_category)
)
def heavy_categories(e: Evidence) -> Wordings:
    yield Wording(
        f"Categories make up {percent(e.category_share or 0)} of the distances",
        "Under Gower's metric, two values of a category are as far apart as a number's least and greatest. "
        "That can drown groups in the numbers.",
        "Cluster the numbers alone, on one scale; or give the categories less weight "
        f"({spelled('cv.Gower')}).",
    )


@FINDINGS.add(note=lambda e, groups: e.sparse and e.metric in ("euclidean", "sqeuclidean", "manhattan"))
def metric(e: Evidence) -> Wordings:
    yield Wording(
        "The rows are sparse, and cosine distance usually suits them better",
        f"Under the {e.metric} metric, the length of a row (a text, a basket) can outweigh what is in it.",
        f"Pass {spelled('metric', 'cosine')}.",
    )


@FINDINGS.add(note=lambda e, groups: e.failures)
def failed(e: Evidence) -> Wordings:
    for name, reason in e.failures.items():
        yield Wording(f"One analysis failed: {name}", reason, "Read the rest without it.")
