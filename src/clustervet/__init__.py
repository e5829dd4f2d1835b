"""Cluster validation: are the clusters real, how many are there, and which clustering is best?

Names are imported on first use, so that `import clustervet` loads nothing heavy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clustervet.analyses.evaluate import agreement as agreement
    from clustervet.analyses.evaluate import evaluate as evaluate

_HOMES = {
    "analyses.choose_k": ["choose_k"],
    "analyses.compare": ["compare"],
    "analyses.evaluate": ["agreement", "evaluate"],
    "analyses.hierarchy": ["hierarchy"],
    "analyses.separation": ["separation"],
    "analyses.significance": ["significance"],
    "analyses.silhouette": ["silhouette"],
    "analyses.stability": ["stability"],
    "analyses.tendency": ["tendency"],
    "engine": ["Scores"],
    "errors": ["InputError", "Undefined"],
    "indices": ["register_index"],
    "plots": ["plot"],
    "report": ["Report", "vet"],
    "spaces": ["Gower"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("clustervet.metrics")
    if name == "__version__":
        return import_module("importlib.metadata").version("clustervet")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'clustervet' has no attribute {name!r}")
    return getattr(import_module(f"clustervet.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*_HOME_OF, "metrics"])
