"""Whether rows sit among their own cluster, whatever its shape, and which rows do not."""

from dataclasses import dataclass

import numpy as np

from clustervet.analyses.silhouette import Silhouette
from clustervet.arrays import Floats, Ints
from clustervet.display import Table
from clustervet.geometry import Geometry
from clustervet.inputs.partition import Partition
from clustervet.report.subject import Subject
from clustervet.report.tables import Rounded
from clustervet.summaries.neighbours import NEIGHBOURS, neighbours

_ASKED, _SUSPECTS = 2000, 200  # rows
_LISTED = 10
_LONELY = 0.1  # of a row's neighbours


@dataclass(frozen=True)
class Neighbourhood:
    """Shares of the clustered rows, of which `rows` were looked at.

    `at_home` have at least half of their nearest neighbours in their own cluster. `wronged` are at home, yet
    have a silhouette below 0. `strays` are not at home, and the silhouette or all neighbours agree; `lost` are
    the strays that lie deep in another cluster, with hardly a neighbour in their own.
    """

    rows: int
    estimated: bool
    at_home: float
    wronged: float
    strays: float
    lost: float
    misplaced: Table


def neighbourhood(
    subject: Subject, partition: Partition, silhouette: Silhouette, geometry: Geometry
) -> Neighbourhood:
    """Ask the neighbours of the judge's first rows, and of the rows with the worst silhouettes."""
    values, clustered = silhouette.samples, partition.order
    among = geometry.drawn[partition.codes[geometry.drawn] >= 0]
    asked = among[:_ASKED]
    worst = np.argpartition(values, min(_SUSPECTS, len(values) - 1))[:_SUSPECTS]  # NaN sorts last
    rows = np.concatenate([asked, np.setdiff1d(worst[values[worst] < 0], asked)])
    own, votes = _votes(subject, partition, rows, np.sort(among))
    home = own >= 0.5
    stray = ~home & ((values[rows] < 0) | (own == 0))
    listed = np.flatnonzero(stray)[np.argsort(values[rows[stray]], kind="stable")][:_LISTED]
    others = [np.bincount(votes[i][votes[i] != partition.codes[rows[i]]]).argmax() for i in listed]
    columns = {
        "row": [subject.row_name(row) for row in rows[listed].tolist()],
        "cluster": partition.names[partition.codes[rows[listed]]],
        "lies among": partition.names[np.array(others, np.intp)],
        "neighbours there": [
            f"{(votes[i] == c).sum()} of {len(votes[i])}" for i, c in zip(listed, others, strict=True)
        ],
        "silhouette": values[rows[listed]],
    }
    fair = slice(len(asked))
    # Beside an outlier that is a cluster of its own, round clusters have low silhouettes too.
    sizeable = set(partition.names[partition.sizes >= NEIGHBOURS].tolist())
    beside_few = np.array([name not in sizeable for name in silhouette.nearest[asked].tolist()])
    scored = ~np.isnan(values[asked])  # an estimate leaves some rows without a silhouette
    return Neighbourhood(
        rows=len(asked),
        estimated=len(asked) < len(clustered),
        at_home=float(home[fair].mean()),
        wronged=float((home[fair] & (values[asked] < 0) & ~beside_few).sum() / max(scored.sum(), 1)),
        strays=float(stray[fair].mean()),
        lost=float((stray & (own <= _LONELY))[fair].mean()),
        misplaced=Rounded(columns, labels=("cluster", "lies among")),
    )


def _votes(subject: Subject, partition: Partition, rows: Ints, among: Ints) -> tuple[Floats, Ints]:
    """Each row's share of neighbours in its own cluster, and their clusters.

    A row of a small cluster is asked about no more neighbours than it has companions.
    """
    k, codes = min(NEIGHBOURS, len(among) - 1), partition.codes
    votes = codes[neighbours(subject.space, k, rows, among).indices]
    companions = np.clip(np.bincount(codes[among], minlength=partition.k)[codes[rows]] - 1, 0, k)
    agreeing = ((votes == codes[rows, None]) & (np.arange(k) < companions[:, None])).sum(axis=1)
    return np.divide(agreeing, companions, out=np.ones(len(rows)), where=companions > 0), votes
