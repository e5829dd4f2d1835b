"""Cluster validation: are the clusters real, how many are there, and which clustering is best?

Names are imported on first use, so that `import clustervet` loads nothing heavy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clustervet import metrics as metrics
    from clustervet.analyses.choose_k import choose_k as choose_k
    from clustervet.analyses.compare import compare as compare
    from clustervet.analyses.evaluate import agreement as agreement
    from clustervet.analyses.evaluate import evaluate as evaluate
    from clustervet.analyses.hierarchy import hierarchy as hierarchy
    from clustervet.analyses.merge import merge as merge
    from clustervet.analyses.separation import separation as separation
    from clustervet.analyses.significance import significance as significance
    from clustervet.analyses.silhouette import silhouette as silhouette
    from clustervet.analyses.stability import stability as stability
    from clustervet.analyses.tendency import tendency as tendency
    from clustervet.engine import Scores as Scores
    from clustervet.errors import InputError as InputError
    from clustervet.errors import Undefined as Undefined
    from clustervet.indices import register_index as register_index
    from clustervet.plots import plot as plot
    from clustervet.report import Report as Report
    from clustervet.report import vet as vet
    from clustervet.report.recheck import recheck as recheck
    from clustervet.spaces import DTW as DTW
    from clustervet.spaces import Gower as Gower

_HOMES = {
    "analyses.choose_k": ["choose_k"],
    "analyses.compare": ["compare"],
    "analyses.evaluate": ["agreement", "evaluate"],
    "analyses.hierarchy": ["hierarchy"],
    "analyses.merge": ["merge"],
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
    "report.recheck": ["recheck"],
    "spaces": ["DTW", "Gower"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("clustervet.metrics")
    if name == "__version__":
        return import_module("importlib.metadata").version("clustervet")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'clustervet' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"clustervet.{_HOME_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted([*_HOME_OF, "metrics"])
