"""The verdict in words."""

from clustervet.analyses.recheck.changes import SAME, UNTESTED
from clustervet.display import Table, counted, listed, percent

# What one cluster has done, and what several have.
_PHRASES = {
    "gone": ("is gone", "are gone"),
    "split": ("has split", "have split"),
    "moved": ("has moved", "have moved"),
    "shrunk": ("has shrunk", "have shrunk"),
    "grown": ("has grown", "have grown"),
    "reshaped": ("has changed shape", "have changed shape"),
}


def alarms_of(clusters: Table, group_shares: list[float], more_strays: bool) -> list[str]:
    """A sentence for each kind of change that the clustering does not survive."""
    alarms = []
    for status, (one, several) in _PHRASES.items():
        if len(names := clusters["cluster"][clusters["status"] == status]):
            alarms.append(
                f"Cluster {listed(names)} {one}."
                if len(names) == 1
                else f"Clusters {listed(names)} {several}."
            )
    if count := len(group_shares):
        subject = "A new group holds" if count == 1 else f"{count:,} new groups hold"
        alarms.append(f"{subject} {percent(sum(group_shares))} of the new rows.")
    return alarms + ["Far more rows than before lie outside the clusters."] * more_strays


def verdict_of(clusters: Table, alarms: list[str], rows: int, unlike: float, groups: int) -> str:
    statuses, new = clusters["status"].tolist(), counted(rows, "new row")
    strays = [f"Of the new rows, {percent(unlike)} are like no cluster."] * (unlike > 0)
    if alarms:
        return " ".join([f"The clustering does not hold on the {new}.", *alarms, *strays])
    if SAME not in statuses:
        return " ".join(
            [f"No change shows on the {new}, but there are too few rows to test for one.", *strays]
        )
    untested = statuses.count(UNTESTED)
    limit = [f"There are too few rows to tell for {counted(untested, 'cluster')}."] * (untested > 0)
    limit += [f"Too small to count against it: {counted(groups, 'new group')}."] * (groups > 0)
    return " ".join([f"The clustering holds on the {new}: no large change shows.", *limit, *strays])
