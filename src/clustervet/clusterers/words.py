"""The search's methods as people read them."""

from clustervet.clusterers.choose import as_clusterer
from clustervet.clusterers.registry import NAMES
from clustervet.clusterers.segments import TRIMMED
from clustervet.geometry.geometry import STANDARDISED

_TITLES = {  # any other method goes by its name
    "leiden": "Leiden",
    "kmeans": "k-means",
    TRIMMED: "trimmed k-means",
    "gmm": "Gaussian mixture",
    "robust_single": "robust single linkage",
    "projection": "projection pursuit",
}


def in_words(method: str) -> str:
    """A clusterer's text, less the settings that serve only to fit it again. A user's own stays as it is.

    >>> in_words("leiden(resolution=0.1, view=standardised, mend=True)")
    'Leiden (resolution 0.1, standardised columns, refined)'
    >>> in_words("kmeans(k=5, n_init=3, view=given)"), in_words("dbscan(eps=0.5)")
    ('k-means', 'dbscan(eps=0.5)')
    """
    name, _, settings = method.partition("(")
    if name not in NAMES or not (name == TRIMMED or "view=" in settings):
        return method
    params = as_clusterer(method).params
    details = {
        f"resolution {params.get('resolution')}": "resolution" in params,
        "standardised columns": params.get("view") == STANDARDISED,
        "refined": "merge" in params or params.get("mend"),
    }
    title, told = _TITLES.get(name, name), ", ".join(text for text, applies in details.items() if applies)
    return f"{title} ({told})" if told else title
