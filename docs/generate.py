"""Write indices.md from the registry, and reference.md from the docstrings: python docs/generate.py"""

import inspect
import re
from collections import defaultdict
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import clustervet as cv
from clustervet.analyses.choose_k import Choice, Level
from clustervet.analyses.choose_k.segmentation import Segmentation
from clustervet.analyses.compare import Comparison, Difference
from clustervet.analyses.hierarchy import Hierarchy
from clustervet.analyses.merge import Merging, Step
from clustervet.analyses.separation import Separation
from clustervet.analyses.significance import Significance
from clustervet.analyses.silhouette import Silhouette
from clustervet.analyses.stability import Stability
from clustervet.analyses.tendency import Tendency
from clustervet.indices import INDICES
from clustervet.inputs.tree import Tree
from clustervet.report.recheck import RecheckReport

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


def indices_page():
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


REFERENCE = """# API reference

<!-- Written by docs/generate.py. Edit the docstrings in src/clustervet instead. -->

This page holds what `help()` shows for each name after `import clustervet as cv`. [The Python API](api.md) gives the
rules for input and the conventions that all functions share.
"""
RESULTS = [
    *(cv.Report, cv.Scores, Silhouette, Tendency, Separation, Merging, Step, Choice, Level, Segmentation),
    *(Comparison, Difference, Significance, Stability, Hierarchy, Tree, RecheckReport),
]
ANALYSES = [
    *(cv.vet, cv.evaluate, cv.agreement, cv.silhouette, cv.tendency, cv.separation, cv.merge, cv.choose_k),
    *(cv.compare, cv.significance, cv.stability, cv.hierarchy, cv.recheck, cv.plot),
]
OTHERS = [cv.Gower, cv.DTW, cv.register_index, cv.InputError, cv.Undefined]
CHAPTERS = {
    "Analyses": {f"cv.{one.__name__}": one for one in ANALYSES},
    "Results": {result.__name__: result for result in RESULTS},
    "Distances, indices of your own, and errors": {f"cv.{one.__name__}": one for one in OTHERS},
    "For scikit-learn": {f"cv.metrics.{name}": getattr(cv.metrics, name) for name in cv.metrics.__all__},
}


class Field(NamedTuple):
    name: str
    type: str
    desc: list[str]


def fields(text, section):
    """Each is a line "name : type", and the indented lines below it. A returned value may have only a type."""
    for head, below in re.findall(r"^(\S.*)((?:\n(?: .*)?$)*)", text, re.M):
        name, _, kind = head.partition(" : ")
        if section == "Returns" and not kind:
            name, kind = "", name
        yield Field(name, kind, dedent(below).strip().splitlines())


def parsed(thing):
    """The sections of a docstring in NumPy's style, by title: each a list of fields or of lines."""
    opening, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(thing) or "", flags=re.M)
    summary, _, extended = opening.partition("\n\n")
    texts = {"Summary": summary, "Extended Summary": extended} | dict(zip(rest[::2], rest[1::2], strict=True))
    doc = defaultdict(list)
    for section, text in texts.items():
        has_fields = section in ("Parameters", "Attributes", "Returns", "See Also")
        doc[section] = list(fields(text, section)) if has_fields else text.strip().splitlines()
    return doc


def documented_bases(result):
    return [base for base in result.__mro__[1:] if base in RESULTS]


def methods(result):
    """Those for users, which say what they return; less those that a documented base has."""
    return {
        name: method
        for name, method in inspect.getmembers(result, inspect.isfunction)
        if parsed(method)["Returns"] and not any(hasattr(base, name) for base in documented_bases(result))
    }


def anchor(title):
    return "#" + re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")


def link(name):
    """To an entry, by its name with or without the prefix."""
    title = name if name.partition(".")[0] in CHAPTERS["Results"] else f"cv.{name.removeprefix('cv.')}"
    return f"[`{title}`]({anchor(title)})"


def signature(title, function):
    """Without the annotations, which the list of parameters says in words."""
    full = inspect.signature(function)
    bare = [one.replace(annotation=one.empty) for one in full.parameters.values() if one.name != "self"]
    return re.sub(r"<class '(.*?)'>", r"\1", f"`{title}{inspect.Signature(bare)}`").replace("'", '"')


def item(field):
    """A parameter, attribute or returned value."""
    results = "|".join(CHAPTERS["Results"])
    kind = re.sub(rf"\b({results})\b", lambda match: f"[{match[1]}]({anchor(match[1])})", field.type)
    names = ", ".join(f"`{name}`" for name in field.name.split(", "))
    head = f"{names} ({kind})" if field.name and kind else names if field.name else kind
    return f"- {head}: " + "\n".join(f"  {line}".rstrip() for line in field.desc).lstrip()


def examples(lines):
    paragraphs = "\n".join(lines).split("\n\n")
    return [f"```pycon\n{text}\n```" if text.startswith(">>>") else text for text in paragraphs]


def entry(title, thing, depth=3):
    """The paragraphs on one function or class, and on the methods of a result."""
    doc, is_result = parsed(thing), thing in RESULTS
    parts = [f"{'#' * depth} {title}"]
    if doc["Parameters"]:
        parts.append(signature(title, thing))
    parts += [" ".join(doc["Summary"]), "\n".join(doc["Extended Summary"])]
    if is_result:
        parts += [f"It also has all that {link(base.__name__)} has." for base in documented_bases(thing)]
    for section in ("Parameters", "Attributes", "Returns"):
        if doc[section]:
            parts += [f"**{section}**", "\n".join(map(item, doc[section]))]
    if doc["See Also"]:
        related = (
            f"- {link(name)}: {' '.join([text, *more])}"
            for names, text, more in doc["See Also"]
            for name in names.split(", ")
        )
        parts += ["**See also**", "\n".join(related)]
    if doc["References"]:
        parts += ["**References**", re.sub(r"\.\. \[\d+\]", "-", "\n".join(doc["References"]))]
    if doc["Examples"]:
        parts += ["**Example**", *examples(doc["Examples"])]
    for name, method in methods(thing).items() if is_result else ():
        parts += entry(f"{title}.{name}", method, depth + 1)
    return [part for part in parts if part]


def reference_page():
    parts = [REFERENCE.rstrip()]
    for chapter, entries in CHAPTERS.items():
        rows = (
            f"| {link(title)} | {' '.join(parsed(thing)['Summary'])} |" for title, thing in entries.items()
        )
        parts.append("\n".join([f"| [{chapter}]({anchor(chapter)}) | |", "|---|---|", *rows]))
    for chapter, entries in CHAPTERS.items():
        parts += [
            f"## {chapter}",
            *(part for title, thing in entries.items() for part in entry(title, thing)),
        ]
    return "\n\n".join(parts) + "\n"


PAGES = {"indices.md": indices_page, "reference.md": reference_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
