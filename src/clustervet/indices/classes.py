"""Agreement with known classes, group by group: information, purity and matching.

T stands for the classes, K for the clusters, H for entropy and I for mutual information.
"""

import math

import numpy as np

from clustervet.arrays import Ints
from clustervet.errors import Undefined
from clustervet.indices.registry import POSITIVE, SHARE, TEXTBOOK, index
from clustervet.summaries.contingency import Contingency
from clustervet.summaries.information import Information
from clustervet.summaries.matching import best_cells

_VINH, _ROSENBERG = "Vinh, Epps and Bailey 2010", "Rosenberg and Hirschberg 2007"
_BAGGA = "Bagga and Baldwin 1998"
_AT_MOST_ONE = (-math.inf, 1.0)


@index("higher", _AT_MOST_ONE, citation=_VINH)
def adjusted_mutual_info(table: Contingency, information: Information, chance_information: float) -> float:
    """Shared information, corrected for chance: 0 for random labels, 1 for the same groups.

    (I - E[I]) / (mean(H(T), H(K)) - E[I]), with E[I] over shuffled labels.
    """
    return share_of(table, information, (information.classes + information.clusters) / 2, chance_information)


@index("higher", SHARE, citation=_VINH)
def normalized_mutual_info(table: Contingency, information: Information) -> float:
    """Shared information, from 0 to 1. With many groups it is high even by chance.

    I / mean(H(T), H(K)).
    """
    return share_of(table, information, (information.classes + information.clusters) / 2)


@index("higher", POSITIVE, citation=_VINH)
def mutual_info(information: Information) -> float:
    """What the clusters tell about the classes, in nats.

    I = H(T) - H(T given K).
    """
    return information.mutual


@index("higher", SHARE, citation=_ROSENBERG)
def homogeneity(information: Information) -> float:
    """Whether each cluster holds one class.

    I / H(T), and 1 for a single class.
    """
    return 1 - information.classes_left / information.classes if information.classes else 1.0


@index("higher", SHARE, citation=_ROSENBERG)
def completeness(information: Information) -> float:
    """Whether each class lies in one cluster.

    I / H(K), and 1 for a single cluster.
    """
    return 1 - information.clusters_left / information.clusters if information.clusters else 1.0


@index("higher", SHARE, citation=_ROSENBERG)
def v_measure(table: Contingency, information: Information) -> float:
    """The harmonic mean of homogeneity and completeness.

    It equals normalized_mutual_info.
    """
    return normalized_mutual_info(table, information)


@index("lower", POSITIVE, citation="Meila 2007")
def variation_of_information(information: Information) -> float:
    """The information lost and gained between classes and clusters, in nats. It is a true distance.

    H(T) + H(K) - 2 I.
    """
    return information.classes_left + information.clusters_left


@index("lower", POSITIVE, citation=TEXTBOOK)
def entropy(information: Information) -> float:
    """How mixed the classes are within clusters, in bits. It falls as clusters are added.

    The mean over clusters, weighted by size, of the entropy of their classes.
    """
    return information.classes_left / math.log(2)


@index("higher", SHARE, citation=TEXTBOOK)
def purity(table: Contingency) -> float:
    """The share of rows in their cluster's largest class. It rises as clusters are added.

    The sum over clusters of the greatest n_tk, over n.
    """
    return float(np.average(table.by_cluster()["purity"], weights=table.cluster_sizes))


@index("higher", SHARE, citation=TEXTBOOK)
def f_measure(table: Contingency) -> float:
    """How well each class is found by its best cluster.

    The mean over classes, weighted by size, of the greatest 2 n_tk / (n_t + n_k).
    """
    return float(np.average(table.by_class()["f"], weights=table.class_sizes))


@index("higher", SHARE, default=False, citation=_BAGGA)
def bcubed_precision(table: Contingency) -> float:
    """The share of a typical row's cluster that is of its class. False merges lower it.

    The mean over rows of n_tk / n_k.
    """
    return float((table.cells / table.cluster_sizes[table.cols] * table.cells).sum() / table.n)


@index("higher", SHARE, default=False, citation=_BAGGA)
def bcubed_recall(table: Contingency) -> float:
    """The share of a typical row's class that is in its cluster. False splits lower it.

    The mean over rows of n_tk / n_t.
    """
    return float((table.cells / table.class_sizes[table.rows] * table.cells).sum() / table.n)


@index("higher", SHARE, default=False, citation=_BAGGA)
def bcubed_f(table: Contingency) -> float:
    """Agreement row by row, which suits very many tiny groups, as in record linkage.

    The harmonic mean of bcubed_precision and bcubed_recall.
    """
    return 2 / (1 / bcubed_precision(table) + 1 / bcubed_recall(table))


@index("higher", SHARE, citation="Meila and Heckerman 2001")
def matching_accuracy(table: Contingency, matching: Ints) -> float:
    """The share of rows that are right when each cluster stands for a class of its own.

    The greatest sum of n_tk over one-to-one matchings, over n.
    """
    return float(table.cells[matching].sum() / table.n)


@index("higher", _AT_MOST_ONE, citation="Gagolewski 2025")
def normalized_clustering_accuracy(table: Contingency) -> float:
    """Accuracy after matching, with every class counting equally: 0 when each is spread evenly.

    (The greatest one-to-one sum of n_tk / n_t, less 1) / (classes - 1).
    """
    if len(table.classes) == 1:
        raise Undefined("there is only one class")
    recall = table.cells / table.class_sizes[table.rows]
    return float(recall[best_cells(table, recall)].sum() - 1) / (len(table.classes) - 1)


@index("higher", SHARE, citation="Rezaei and Franti 2016")
def pair_sets_index(table: Contingency) -> float:
    """Overlap of matched groups, small ones counting as much as large, corrected for chance.

    max(0, (S - E) / (max(classes, k) - E)), where S is the greatest one-to-one sum of n_tk / max(n_t, n_k), and
    E sums min(n_t, n_k) / n over the sizes in descending order.
    """
    if table.identical:
        return 1.0
    overlap = table.cells / np.maximum(table.class_sizes[table.rows], table.cluster_sizes[table.cols])
    largest = (np.sort(sizes)[-min(table.shape) :] for sizes in (table.class_sizes, table.cluster_sizes))
    expected = np.minimum(*largest).sum() / table.n
    return max(
        0.0, float((overlap[best_cells(table, overlap)].sum() - expected) / (max(table.shape) - expected))
    )


def share_of(table: Contingency, information: Information, most: float, chance: float = 0.0) -> float:
    """Mutual information on a scale from `chance` to `most`. The same groups score 1, however trivial."""
    if table.identical:
        return 1.0
    gain = information.mutual - chance
    return gain / (most - chance) if abs(gain) > 1e-14 * information.mutual else 0.0
