"""Names, estimators and functions as one kind of object, which can be refitted on any space."""

from clustervet.clusterers.base import Clusterer, Fit
from clustervet.clusterers.centres import kmeans
from clustervet.clusterers.choose import as_clusterer, is_clusterer
from clustervet.clusterers.pipelines import through_pipeline
from clustervet.clusterers.pool import Candidate, Pool
from clustervet.clusterers.registry import NAMES
from clustervet.clusterers.words import in_words

__all__ = [
    "NAMES",
    "Candidate",
    "Clusterer",
    "Fit",
    "Pool",
    "as_clusterer",
    "in_words",
    "is_clusterer",
    "kmeans",
    "through_pipeline",
]
