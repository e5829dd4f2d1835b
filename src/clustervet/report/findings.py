"""The few things that a reader should know. Each rule reads the evidence, and yields a finding if it has one."""

from collections.abc import Iterator

from clustervet.display import counted, show
from clustervet.report import words
from clustervet.report.evidence import UNSTABLE, Evidence
from clustervet.report.summary import Finding
from clustervet.report.words import chance, listed, opening, percent

_MUCH_NOISE = 0.2
_WEAK_MATCH = 0.5  # adjusted Rand
_MANY_STRAYS = 0.05
_OF_A_KIND = 2  # more findings of one kind than this become one
_SCALE = "put the columns on one scale (--scale standard, or StandardScaler in Python)"

Findings = Iterator[Finding]


def findings(evidence: Evidence) -> list[Finding]:
    """Warnings first. Where there are no groups, how the clusters fall short of them is beside the point."""
    rules = [no_groups, one_column, one_category, noise, mismatch, heavy_categories, sparse_rows, failed]
    if evidence.has_groups is not False:
        rules[3:3] = [joined, hiding, better, unstable, strays, unclear, not_round]
    return sorted((found for rule in rules for found in rule(evidence)), key=lambda f: f.level != "warning")


def no_groups(e: Evidence) -> Findings:
    if e.has_groups is not False or e.tendency is None:
        return
    evidence = f"A search for gaps or thin regions in the data found none beyond chance ({chance(e.tendency.pvalue)})."
    if e.partition.k > 1 and not e.silhouette.reason:
        evidence += (
            " Algorithms return clusters even for one even cloud, so the silhouette of "
            f"{e.silhouette.value:.2f} is no evidence of groups."
        )
    if e.separated:
        cause = "leaving noise out digs gaps" if e.noise else "so few can be chance"
        evidence += f" A gap shows around {counted(len(e.separated), 'cluster')}, but {cause}."
    yield Finding(
        "no_groups",
        "warning",
        "No evidence of separated groups",
        evidence + " Groups that overlap much, or have few rows, can go unseen.",
        "Treat any clusters as convenient slices, not as kinds. If you expect groups, "
        "keep only the columns that should tell them apart, or collect more rows.",
    )


def one_column(e: Evidence) -> Findings:
    if found := e.dominance:
        several = len(found.columns) > 1
        yield Finding(
            "dominant_column",
            "warning",
            f"The units of {listed(found.columns)} decide nearly all distances",
            f"{'They hold' if several else 'It holds'} {percent(found.share)} of the variance: "
            f"{listed(found.columns[:1])} has a standard deviation of {show(found.spread)}, and no other "
            f"column{' but these' * several} more than {show(found.next_spread)} ({listed([found.next_column])}). "
            "The other columns barely count.",
            f"Unless that is meant, {_SCALE} and cluster again. Leave out a column that only names the rows.",
        )


def one_category(e: Evidence) -> Findings:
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
    harmful = found.unrelated or (found.feature and not e.is_clean)
    yield Finding("restates_category", "warning" if harmful else "note", title, evidence, advice)


def joined(e: Evidence) -> Findings:
    groups, hiding = [] if e.is_split_by_category else e.joined, set(e.clusters_where("hides_groups"))
    evidence = (
        "No gap or thin region shows between them: they are slices of one group, or groups that overlap."
    )
    merge = "Merge them, or ask for fewer clusters. Keep them apart only if the split is of use to you."
    recut = "Their border may be in the wrong place, since gaps run inside them. Try another algorithm."
    if len(groups) > _OF_A_KIND:
        names = [name for group in groups for name in group]
        sets = "; ".join(listed(group, 4) for group in groups[:5]) + "; and more" * (len(groups) > 5)
        title = f"{len(names):,} clusters run into a neighbour"
        yield Finding("joined", "warning", title, f"{evidence} They are {sets}.", merge, names)
        return
    for group in groups:
        named = opening(words.clusters(group))
        title, advice = (
            (f"{named} run into each other", recut)
            if hiding.issuperset(group)
            else (f"{named} look like one group", merge)
        )
        yield Finding("joined", "warning", title, evidence, advice, group)


def hiding(e: Evidence) -> Findings:
    if e.partition.k == 1 and not e.noise and e.tendency and e.tendency.clustered:
        names, pvalue = e.partition.names.tolist(), e.tendency.pvalue
    elif names := e.clusters_where("hides_groups"):
        pvalue = e.clusters["hidden_pvalue"][e.clusters["hides_groups"].astype(bool)].max()
    else:
        return
    one = len(names) == 1
    yield Finding(
        "hides_groups",
        "warning",
        f"{opening(words.clusters(names))} {'holds' if one else 'each hold'} more than one group",
        f"A gap or thin region runs through {'it' if one else 'each'} ({chance(pvalue)}).",
        f"Ask for more clusters, or cluster the rows of {'this one' if one else 'each'} on their own.",
        names,
    )


def better(e: Evidence) -> Findings:
    if (rival := e.rival) and e.has_better:
        yield Finding(
            "better_clustering",
            "warning",
            f"Another clustering, into {rival.k} clusters, fits clearly better",
            f"It comes from {rival.method}. {rival.reason} As for the one given: "
            f"{rival.own_reason[:1].lower()}{rival.own_reason[1:]}",
            "Get its labels with clustervet choose-k --save-labels (cv.choose_k in Python), and vet those.",
        )


def noise(e: Evidence) -> Findings:
    if e.noise >= _MUCH_NOISE and e.partition.k:
        yield Finding(
            "much_noise",
            "warning",
            f"{opening(percent(e.noise))} of the rows are noise",
            f"They are in no cluster. By default the indices score only the other "
            f"{percent(1 - e.noise)}, and leaving out the hard rows flatters them.",
            "Unless that much background is expected, loosen the algorithm (for DBSCAN, a larger eps). "
            "Compare runs with clustervet compare, which charges for noise.",
        )


def unstable(e: Evidence) -> Findings:
    if e.stability and (names := e.unstable):
        yield Finding(
            "unstable",
            "warning",
            f"{opening(words.clusters(names))} often {'dissolves' if len(names) == 1 else 'dissolve'} on other rows",
            f"When {e.stability.clusterer} is run again on resampled rows, the best match overlaps "
            f"by less than {UNSTABLE:.0%} on average.",
            "Draw no conclusion from them. Try fewer clusters, or check that this algorithm made the labels.",
            names,
        )


def mismatch(e: Evidence) -> Findings:
    if (value := e.scores.get("adjusted_rand", 1.0)) < _WEAK_MATCH:
        yield Finding(
            "classes_differ",
            "note",
            f"The clusters {'only partly' if value > 0.1 else 'do not'} match the known classes",
            f"The adjusted Rand index is {value:.2f}, where chance gives 0 and a perfect match 1.",
            "See which classes are mixed or split. The columns may describe something other than the classes.",
        )


def strays(e: Evidence) -> Findings:
    if (near := e.neighbourhood) and near.strays >= _MANY_STRAYS:
        yield Finding(
            "misplaced_rows",
            "warning",
            f"{'About ' * near.estimated}{percent(near.strays)} of the rows lie among another cluster",
            "Most of their nearest neighbours have another label.",
            "Check the rows listed as misplaced, and that the labels were made from these rows, columns and scale.",
        )


def unclear(e: Evidence) -> Findings:
    if e.separation and e.partition.k > 1 and e.unclear.any():
        names, sizes = e.partition.names[e.unclear].tolist(), e.partition.sizes[e.unclear]
        yield Finding(
            "too_few_rows",
            "note",
            f"There are too few rows to judge {words.clusters(names)}",
            f"The smallest has {counted(sizes.min(), 'row')}. A small cluster, or the border with one, "
            "cannot be told from a chance clump.",
            "Look at the small clusters' rows one by one: they may be outliers. Or ask for fewer clusters.",
            names,
        )


def not_round(e: Evidence) -> Findings:
    if (near := e.neighbourhood) and e.is_misshapen:
        dbcv = (
            f", such as dbcv ({e.scores['dbcv']:.2f} here)"
            if e.scores.get("dbcv", 0) > 0
            else ", such as dbcv"
        )
        yield Finding(
            "not_round",
            "note",
            "The clusters are not round and alike, so the silhouette understates them",
            f"{opening(percent(near.at_home))} of rows lie among their own cluster, yet {percent(near.wronged)} do so "
            f"with a silhouette below 0. Its value of {e.silhouette.value:.2f} assumes round clusters of like width.",
            f"Go by the gaps between the clusters, and by an index for any shape{dbcv}. Do not tune by the silhouette.",
        )


def heavy_categories(e: Evidence) -> Findings:
    if (share := e.category_share or 0) > 0.5 and not (e.is_clean or e.is_split_by_category):
        yield Finding(
            "heavy_categories",
            "note",
            f"Categories make up {percent(share)} of the distances",
            "Under Gower's metric, two values of a category are as far apart as a number's least and greatest. "
            "That can drown groups in the numbers.",
            "Cluster the numbers alone, on one scale; or give the categories less weight "
            "(--column-weights, or cv.Gower in Python).",
        )


def sparse_rows(e: Evidence) -> Findings:
    if e.sparse and e.metric in ("euclidean", "sqeuclidean", "manhattan"):
        yield Finding(
            "metric",
            "note",
            "The rows are sparse, and cosine distance usually suits them better",
            f"Under the {e.metric} metric, the length of a row (a text, a basket) can outweigh what is in it.",
            'Pass --metric cosine (metric="cosine" in Python).',
        )


def failed(e: Evidence) -> Findings:
    for name, reason in e.failures.items():
        yield Finding("failed", "note", f"One analysis failed: {name}", reason, "Read the rest without it.")
