"""Write indices.md from the registry: python docs/generate.py"""

from pathlib import Path

from clustervet.indices import INDICES

INTRODUCTION = """# The indices

<!-- Written by docs/generate.py from the registry. Edit the docstrings in src/clustervet/indices instead. -->

[Which index for which data](which-index.md) says how to choose. Indices marked * are costly or special, and
computed only when named or with `indices="all"`.

n is the number of rows, k the number of clusters, n_k a cluster's size, c_k its centre, c the overall centre and d
the distance. T stands for the known classes and K for the clusters; n_t is a class's size, n_tk its rows in a
cluster, H entropy and I mutual information. Of the pairs of rows, f11 share class and cluster, f10 only a class,
f01 only a cluster and f00 neither. u_ik is the membership of row i in cluster k.
"""
TITLES = {
    "internal": "Internal: the clusters against the data",
    "soft": "Soft: memberships against the data",
    "graph": "Graphs: communities against the edges",
    "external": "External: the clusters against known classes",
    "tree": "Trees",
}


def row(index):
    limits = [f"Only under {', '.join(index.metrics)}."] if index.metrics else []
    limits += [] if index.weighted else ["Takes no weights of rows."]
    cells = [
        f"`{index.name}`" + ("" if index.default else " *"),
        index.direction or "",
        index.range_text,
        " ".join([index.meaning, *limits]),
        index.definition.replace("_", "\\_"),
        index.citation,
    ]
    return f"| {' | '.join(cells)} |"


def page():
    lines = [INTRODUCTION]
    for kind, title in TITLES.items():
        lines += [
            f"## {title}",
            "",
            "| index | better | range | meaning | formula | source |",
            "|---" * 6 + "|",
        ]
        lines += [*(row(index) for index in INDICES.values() if index.kind == kind), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("indices.md").write_text(page(), encoding="utf-8")
