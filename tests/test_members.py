"""Partitions that name their members, and classes that are known for some rows only."""

import numpy as np
import pandas as pd
import pytest

import clustervet as cv
from tests import naive

ENTITIES = [{"a", "b", "c"}, {"d", "e"}, {"f"}, {"g"}]
LINKED = [{"a", "b"}, {"c", "d", "e", "f"}, {"g"}]
EXPECTED = naive.external(np.array([0, 0, 0, 1, 1, 2, 3]), np.array([0, 0, 1, 1, 1, 1, 2]))
FORMS = {
    "sets": lambda groups: groups,
    "lists": lambda groups: [sorted(group, reverse=True) for group in groups],
    "arrays": lambda groups: [np.array(sorted(group)) for group in groups],
    "set of sets": lambda groups: set(map(frozenset, groups)),
    "generator": iter,
    "groups by label": lambda groups: {f"id {i}": list(group) for i, group in enumerate(groups)},
    "labels by member": lambda groups: {member: i for i, group in enumerate(groups) for member in group},
    "series": lambda groups: pd.Series({member: i for i, group in enumerate(groups) for member in group}),
}


@pytest.mark.parametrize("form", FORMS)
def test_members_are_matched_by_name(form):
    assert dict(cv.agreement(ENTITIES, FORMS[form](LINKED))) == pytest.approx(EXPECTED)
    assert dict(cv.agreement(FORMS[form](ENTITIES), LINKED)) == pytest.approx(EXPECTED)


def test_row_numbers_are_the_members_of_a_sequence():
    assert cv.agreement([[3, 0], [1, 2]], ["x", "y", "y", "x"])["adjusted_rand"] == 1
    assert cv.agreement([[3, 0], [1, 2]], [[0], [1], [2], [3]])["bcubed_recall"] == 0.5


def test_bagga_and_baldwins_example():
    truth = [range(1, 6), [6, 7], range(8, 13)]
    scores = cv.agreement(truth, [[*range(1, 6), *range(8, 13)], [6, 7]])
    assert (scores["bcubed_precision"], scores["bcubed_recall"]) == pytest.approx((7 / 12, 1))


def test_members_that_one_side_lacks():
    without_singletons = [{"a", "b"}, {"c", "d", "e", "f"}]
    with pytest.raises(cv.InputError, match=r"labels lacks 1 member, such as 'g'.*singletons"):
        cv.agreement(ENTITIES, without_singletons)
    both = cv.agreement([{"a", "b", "c"}, {"d", "e"}, {"g"}], without_singletons, unmatched="singletons")
    assert dict(both) == pytest.approx(EXPECTED)
    shared = cv.agreement(ENTITIES, without_singletons, unmatched="drop")
    assert dict(shared) == dict(cv.agreement(ENTITIES[:3], without_singletons))
    assert "such as 'g'" in shared.notes[0]


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([{"a", "b"}, {"b", "c"}], {}, "the member 'b' more than once"),
        ([{1, 2}, {3}], {"unmatched": "singletons"}, "no member in common"),
        (LINKED, {"unmatched": "keep"}, "unmatched must be"),
        (LINKED, {"sample_weight": [1] * 7}, "members have no order"),
    ],
)
def test_bad_members_are_refused(labels, options, message):
    with pytest.raises(cv.InputError, match=message):
        cv.agreement(ENTITIES, labels, **options)


def test_the_worst_split_and_merged_entities_are_named():
    truth = np.arange(3000) // 3
    labels = truth.copy()
    labels[[30, 31]], labels[60], labels[90:99] = [5000, 5001], 5002, 30
    table = cv.agreement(truth, labels).contingency
    assert table.worst_split().to_dict() == {
        "class": [10, 20],
        "size": [3, 3],
        "clusters": [3, 2],
        "wrong_pairs": [3, 2],
    }
    assert table.worst_merged().to_dict() == {
        "cluster": [30],
        "size": [9],
        "classes": [3],
        "wrong_pairs": [27],
    }
    assert "The worst merged clusters" in repr(table)


X, LABELS = naive.blobs(0)
CLASSES = np.where(np.arange(90) % 4, LABELS, np.arange(90) % 3)
KNOWN = (np.arange(90) % 5 < 2) & (LABELS != 3)


@pytest.mark.parametrize(
    ("truth", "mark"),
    [
        (np.where(KNOWN, CLASSES, -1), -1),
        (np.where(KNOWN, CLASSES, np.nan), np.nan),
        (np.where(KNOWN, CLASSES.astype(str), "?"), "?"),
        (np.where(KNOWN, CLASSES, -1 - np.arange(90) % 2), [-1, -2]),
        (pd.Series(CLASSES, dtype="category").where(KNOWN), pd.NA),
        (
            [
                c if known else [None, "-1"][i % 2]
                for i, (c, known) in enumerate(zip(CLASSES, KNOWN, strict=True))
            ],
            -1,
        ),
    ],
)
def test_external_indices_score_the_rows_whose_class_is_known(truth, mark):
    scores = cv.evaluate(X, LABELS, truth=truth, unknown_class=mark)
    alone = cv.agreement(CLASSES[KNOWN], LABELS[KNOWN])
    assert dict(scores) == pytest.approx({**cv.evaluate(X, LABELS), **alone})
    assert dict(cv.agreement(truth, LABELS, unknown_class=mark)) == pytest.approx(dict(alone))
    assert (scores.pairs, scores.labelled) == (alone.pairs, KNOWN.mean())
    assert (scores.clusters["class"][3], np.isnan(scores.clusters["purity"][3])) == (None, True)
    assert "of rows whose class is known" in repr(scores)


def test_unknown_classes_with_weights_trees_and_shuffles():
    truth, weights = np.where(KNOWN, CLASSES, -1), np.linspace(0.1, 3, 90)
    weighted = cv.agreement(truth, LABELS, unknown_class=-1, sample_weight=weights)
    expected = cv.agreement(CLASSES[KNOWN], LABELS[KNOWN], sample_weight=weights[KNOWN])
    assert dict(weighted) == pytest.approx(dict(expected), nan_ok=True)
    tree = cv.hierarchy([0, 1, 2, 10, 11, 12], "single", truth=list("a?a?bb"), unknown_class="?")
    assert (tree["hierarchical_f"], tree.labelled) == (1, 4 / 6)
    test = cv.significance(X, LABELS, truth=truth, unknown_class=-1, n_resamples=19, rng=0)
    alone = cv.significance(X[KNOWN], LABELS[KNOWN], truth=CLASSES[KNOWN], n_resamples=19, rng=0)
    assert test.null_distribution == pytest.approx(alone.null_distribution)


def test_a_missing_class_needs_the_keyword_and_some_class_must_be_known():
    with pytest.raises(cv.InputError, match=r"missing at row 1.*unknown_class=np\.nan"):
        cv.agreement([0, None, 1], [0, 0, 1])
    with pytest.raises(cv.InputError, match="no row whose class is known"):
        cv.agreement([-1, None, -1], [0, 0, 1], unknown_class=-1)


def test_compare_and_vet_with_unknown_classes():
    truth, expected = (
        np.where(KNOWN, CLASSES, -1),
        cv.agreement(CLASSES[KNOWN], LABELS[KNOWN])["adjusted_rand"],
    )
    result = cv.compare(X, {"own": LABELS, "other": np.arange(90) % 2}, truth=truth, unknown_class=-1)
    assert (result.best, result.table["merit"][0]) == ("own", pytest.approx(expected))
    report = cv.vet(X, LABELS, truth=truth, unknown_class=-1, rng=0)
    assert (report.scores["adjusted_rand"], report.evidence.failures) == (pytest.approx(expected), {})
    assert "of rows whose class is known" in report.to_text()
