"""Does a graph hold communities, and which of the given ones are tighter than chance makes them?"""

from functools import partial
from typing import NamedTuple

import numpy as np

from clustervet.analyses.nulls import Null, as_null
from clustervet.analyses.significance.analysis import significance_of
from clustervet.analyses.significance.result import Significance, Trial
from clustervet.analyses.subsample import simulated_pvalue, successes
from clustervet.arrays import Bools, Floats, Ints
from clustervet.clusterers import Clusterer, as_clusterer
from clustervet.display import Table
from clustervet.evidence import LEVEL
from clustervet.evidence.model import MODEL
from clustervet.geometry import FEWEST_ROWS, by_size
from clustervet.indices import INDICES
from clustervet.inputs.partition import Partition, as_partition
from clustervet.runtime.replicates import replicates
from clustervet.spaces import Space
from clustervet.summaries.communities import Communities, communities

TIGHT, LOOSE, CUT, UNTESTED = "tight", "like chance", "arbitrary cut", "too few nodes"
_DRAWS, _FEWEST_DRAWS = 99, 39
_EDGES_DRAWN = 5 * 10**6  # in all draws together, unless that leaves too few
_MINGLED = 0.5  # of the edges that chance would put between communities, taken on their own
_FEWEST_SPLIT = 30  # nodes, of a community that is searched for others
_NEARLY_WHOLE = 0.9


class CommunityTest(NamedTuple):
    """`significance` is that of the clusterer's own communities, `found`; the rest is of those given.

    `clusters` has each one's `grade`, its `conductance` beside the `null_conductance`, the `pvalue` of that, and
    whether it has `lumped` others. `joined` are the pairs that are one community. `support` and `loose` are the shares
    of the nodes with edges that are in tight communities, and in those like chance. `modularity` penalises noise.
    """

    significance: Significance
    found: Partition
    clusters: Table
    joined: Ints
    support: float
    loose: float
    modularity: float


def judge_communities(
    space: Space, partition: Partition | None, method: Clusterer, rng: np.random.Generator
) -> CommunityTest:
    """Cluster the graph, and random graphs of its degrees, in one way. Without `partition`, judge what that finds.

    The given labels never stand in for the clusterer's: a more thorough search would beat it on any random graph.
    """
    found, significance, draws = _against_chance(space, method, rng)
    partition = partition or found
    penalised = _penalised(space, partition.codes)
    own = Communities(penalised.volume[: partition.k], penalised.cut[: partition.k])
    chance = np.array([_leaks_like(own.volume, draw) for draw in draws])
    pvalues = np.array(
        [simulated_pvalue(-leak, -drawn) for leak, drawn in zip(_leaks(own), chance.T, strict=True)]
    )
    tight, joined = (pvalues <= LEVEL) & significance.significant, _joined(space, partition)
    untested = np.isnan(_leaks(own)) | (~tight & (partition.sizes < FEWEST_ROWS))
    grades = np.select([untested, _are_cut(joined, own), tight], [UNTESTED, CUT, TIGHT], LOOSE).astype(object)
    lesser = np.minimum(own.volume, 1 - own.volume)
    columns = {
        "cluster": partition.names,
        "size": partition.sizes,
        "grade": grades,
        "conductance": _leaks(own) * (1 - lesser),
        "null_conductance": np.where(np.isnan(_leaks(own)), np.nan, np.median(chance, axis=0) * (1 - lesser)),
        "pvalue": np.where(untested, np.nan, np.maximum(pvalues, significance.pvalue)),
        "lumped": _lumped(space, partition, found, rng)
        if significance.significant
        else np.zeros(partition.k, bool),
    }
    by_node = np.append(grades, "noise")[partition.codes[np.diff(space.data.indptr) > 0]]
    support, loose = (float(np.mean(by_node == grade)) for grade in (TIGHT, LOOSE))
    table = Table(columns, "Communities")
    return CommunityTest(
        significance, found, table, joined, support, loose, float(penalised.modularities.sum())
    )


def _against_chance(
    space: Space, method: Clusterer, rng: np.random.Generator
) -> tuple[Partition, Significance, list[Communities]]:
    """The clusterer's communities, the test of their modularity, and what it finds in each random graph."""
    found, index, notes = as_partition(by_size(method.labels(space, rng))), INDICES["modularity"], list[str]()
    count = int(np.clip(2 * _EDGES_DRAWN // space.data.nnz, _FEWEST_DRAWS, _DRAWS))
    outcomes = replicates(partial(_on_null, as_null("degrees", space), method), count, rng, "Random graphs")
    draws = successes(outcomes, "random graphs", notes)
    statistic, *values = (float(own.modularities.sum()) for own in (_penalised(space, found.codes), *draws))
    trial = Trial.of("degrees", index, statistic, np.array(values), count - len(draws))
    significance = significance_of(index, str(method), statistic, [trial], count, (space.n, space.n), notes)
    return found, significance, draws


def _penalised(space: Space, codes: Ints) -> Communities:
    """With each noise node on its own, so that leaving nodes out cuts no edges away."""
    return communities(space, as_partition(codes, noise="singletons"))


def _on_null(draw: Null, method: Clusterer, rng: np.random.Generator) -> Communities:
    space = draw(rng)
    return _penalised(space, method.labels(space, rng))


def _leaks(sums: Communities) -> Floats:
    """The conductance over that of a random set of nodes of the same volume. NaN with no edges, or all."""
    expected = sums.volume * (1 - sums.volume)
    return np.asarray(sums.cut / np.where(expected > 1e-15, expected, np.nan))


def _leaks_like(volumes: Floats, draw: Communities) -> Floats:
    """For each volume, the leak of the random graph's community that is nearest to it in size."""
    leaks = _leaks(draw)
    known = np.flatnonzero(~np.isnan(leaks))
    if not len(known):
        return np.ones(len(volumes))
    known = known[draw.volume[known].argsort(kind="stable")]
    halfway = np.sqrt(draw.volume[known[:-1]] * draw.volume[known[1:]])
    return leaks[known[halfway.searchsorted(volumes)]]


def _joined(space: Space, partition: Partition) -> Ints:
    """The pairs that modularity would merge, and that mingle on their own too.

    Modularity alone would also merge small cliques that share one edge of a large graph.
    """
    from scipy.sparse import csr_array, triu

    graph, rows = space.data / space.data.max(), partition.order
    members = csr_array((np.ones(len(rows)), (rows, partition.codes[rows])), (space.n, partition.k))
    between, degrees = members.T @ graph @ members, graph.sum(axis=1) + graph.diagonal()
    volumes, inside = degrees @ members, between.diagonal() + graph.diagonal() @ members
    pairs = triu(between, 1).tocoo()
    first, second = inside[pairs.row] + pairs.data, inside[pairs.col] + pairs.data
    merges = pairs.data > volumes[pairs.row] * volumes[pairs.col] / degrees.sum()
    mingle = pairs.data > _MINGLED * first * second / (first + second)
    large = np.minimum(partition.sizes[pairs.row], partition.sizes[pairs.col]) >= FEWEST_ROWS
    return np.asarray(np.column_stack((pairs.row, pairs.col))[merges & mingle & large])


def _are_cut(joined: Ints, own: Communities) -> Bools:
    """A community stands though a far smaller one is cut from it."""
    volumes = own.volume[joined]
    return np.isin(np.arange(len(own.volume)), joined[volumes[:, ::-1] >= MODEL.satellite * volumes])


def _lumped(space: Space, partition: Partition, found: Partition, rng: np.random.Generator) -> Bools:
    """Which communities hold plainly separate ones, by the same test on their own edges.

    Only those that the clusterer splits are tried. The parts must beat every draw, and lose far fewer edges.
    """
    lumped = np.zeros(partition.k, bool)
    for community in np.flatnonzero(partition.sizes >= _FEWEST_SPLIT).tolist():
        members = partition.members(community)
        if np.bincount(found.codes[members] + 1).max() > _NEARLY_WHOLE * len(members):
            continue
        if (inside := space.subset(members)).data.nnz:
            parts, test, draws = _against_chance(inside, as_clusterer("leiden"), rng)
            cut, by_chance = (
                _penalised(inside, parts.codes).cut.sum(),
                np.mean([draw.cut.sum() for draw in draws]),
            )
            lumped[community] = test.statistic > test.null_distribution.max() and cut < _MINGLED * by_chance
    return lumped
