"""Does a clustering hold on new rows?"""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.neighbors import KNeighborsClassifier

import clustervet as cv
from clustervet.analyses.recheck import search
from clustervet.cli import main
from clustervet.errors import InputError

CENTRES = np.array([[5, 5, 5], [17, 5, 5], [5, 17, 5.0]])
COLUMNS = ["age", "spend", "visits"]


def blobs(seed, n=300):
    labels = np.arange(n) % 3
    return CENTRES[labels] + np.random.default_rng(seed).normal(size=(n, 3)), labels


OLD, LABELS = blobs(0)
NEW, TRUTH = blobs(1)
MIDDLE = (TRUTH == 1)[:, None]
UP = np.array([0, 0, 1.0])
FAR = np.array([30, 30, 5]) + np.random.default_rng(2).normal(size=(40, 3))


def frame(X, **more):
    return pd.DataFrame(X, columns=COLUMNS).assign(**more)


def statuses(result):
    return result.clusters["status"].tolist()


def test_unchanged_rows_hold_and_get_their_clusters():
    result = cv.recheck(OLD, LABELS, NEW)
    assert (result.holds, result.tested, statuses(result)) == (True, True, ["same"] * 3)
    assert np.mean(result.labels == TRUTH) > 0.98
    np.testing.assert_array_equal(result.confidence, result.labels >= 0)
    assert cv.recheck(OLD, LABELS, OLD).labels.tolist() == LABELS.tolist()


@pytest.mark.parametrize(
    ("status", "new"),
    [
        ("gone", NEW[TRUTH != 1]),
        ("shrunk", NEW[(TRUTH != 1) | (np.arange(300) < 90)]),
        ("moved", NEW + 1.5 * UP * MIDDLE),
        ("split", NEW + 4 * UP * MIDDLE * np.resize([1, -1], (300, 1))),
        ("reshaped", np.where(MIDDLE, CENTRES[1] + 2.5 * (NEW - CENTRES[1]), NEW)),
    ],
)
def test_each_change_is_named_and_laid_to_its_cluster(status, new):
    result = cv.recheck(OLD, LABELS, new)
    assert (result.holds, statuses(result), len(result.new_groups)) == (False, ["same", status, "same"], 0)


def test_a_cluster_that_has_grown_is_no_new_group():
    result = cv.recheck(OLD, LABELS, np.vstack([NEW, blobs(3, 900)[0][1::3]]))
    assert (statuses(result)[1], len(result.new_groups)) == ("grown", 0)


def test_a_move_is_told_in_the_columns_own_units():
    units = [1, 1, 1000]
    result = cv.recheck(frame(OLD * units), LABELS, frame((NEW + 2 * UP * MIDDLE) * units), scale="standard")
    move = result.moves.to_frame().loc[1]
    assert (move["column"], result.clusters["columns"][1]) == ("visits", ("visits",))
    assert [move["then"], move["now"], move["shift"]] == pytest.approx([5000, 7000, 2], rel=0.15)


def test_a_new_group_is_like_no_cluster_and_disturbs_none():
    result = cv.recheck(OLD, LABELS, np.vstack([NEW, FAR]))
    assert (result.holds, statuses(result)) == (False, ["same"] * 3)
    assert (result.new_groups["rows"].tolist(), result.new_groups["separated"][0]) == ([40], True)
    assert result.group.tolist() == [0] * 300 + [1] * 40
    assert (result.labels[300:] == -1).all()


def test_a_cluster_that_went_far_is_gone_and_new():
    result = cv.recheck(OLD, LABELS, NEW + 20 * UP * MIDDLE)
    assert (statuses(result), result.new_groups["beside"].tolist()) == (["same", "gone", "same"], [1])
    assert result.new_groups["columns"][0] == (2,)


def test_scattered_rows_are_no_group_and_only_many_are_an_alarm():
    wild = np.random.default_rng(0).uniform(-100, 100, (60, 3))
    few, many = (cv.recheck(OLD, LABELS, np.vstack([NEW, wild[:count]])) for count in (9, 60))
    assert (few.holds, many.holds, len(many.new_groups)) == (True, False, 0)
    assert (many.labels[300:] == -1).all()


def test_a_gone_cluster_shows_though_its_neighbours_fill_its_place():
    old, new = (np.random.default_rng(seed).normal(size=(600, 2)) for seed in (0, 1))
    labels = np.arange(600) % 3
    shifts = np.array([[0, 0], [2.5, 0], [5, 0]])[labels]
    result = cv.recheck(old + shifts, labels, (new + shifts)[labels != 1])
    assert result.clusters["share_now"][1] > 0.05
    assert statuses(result)[1] == "gone"


@pytest.mark.parametrize("step", [None, 1])
def test_a_trivial_shift_of_many_rows_raises_no_alarm(step):
    (old, labels), (new, _) = blobs(4, 6000), blobs(5, 60_000)
    old, new = (old.round(), new.round()) if step else (old, new)
    result = cv.recheck(old, labels, new + 0.05)
    assert result.holds
    assert result.unlike < 0.01


def test_a_narrow_search_labels_as_well_as_a_classifier(monkeypatch):
    monkeypatch.setattr(search, "_EXACT_PAIRS", 0)
    rng = np.random.default_rng(0)
    labels = rng.integers(6, size=6000)
    X = 0.7 * rng.normal(size=(6, 16))[labels] + rng.normal(size=(6000, 16))
    result = cv.recheck(X[:600], labels[:600], X[600:])
    peer = KNeighborsClassifier(10).fit(X[:600], labels[:600]).score(X[600:], labels[600:])
    assert np.mean(result.labels == labels[600:]) > 0.98 * peer
    assert "own part of the space" in result.notes[-1]


def test_neither_row_order_nor_names_nor_seed_have_a_say():
    new, rng = np.vstack([NEW + 1.5 * UP * MIDDLE, FAR]), np.random.default_rng(0)
    first, second = rng.permutation(300), rng.permutation(340)
    plain = cv.recheck(OLD, LABELS, new)
    mixed = cv.recheck(OLD[first], np.array(list("abc"))[LABELS[first]], new[second], rng=5)
    assert mixed.labels.tolist() == np.array([*"abc", "-1"])[plain.labels[second]].tolist()
    assert statuses(mixed) == statuses(plain)
    np.testing.assert_allclose(mixed.clusters["shift"], plain.clusters["shift"])


@pytest.mark.parametrize(
    ("convert", "metric"),
    [
        (csr_array, "euclidean"),
        (lambda X: csr_array(np.hstack([X, np.zeros((len(X), 60))])), "cosine"),
        (np.ndarray.tolist, "manhattan"),
        (lambda X: X.astype(np.float32), "chebyshev"),
        (lambda X: X * 1e200, "euclidean"),
        (frame, "gower"),
    ],
)
def test_kinds_of_table(convert, metric):
    result = cv.recheck(convert(OLD), LABELS, convert((NEW + 2 * UP * MIDDLE)[TRUTH != 2]), metric=metric)
    assert statuses(result) == ["same", "moved", "gone"]


def test_categories_are_matched_by_value_and_a_new_level_is_a_move():
    old = frame(OLD, shop=pd.Categorical(np.resize(["north", "south"], 300)))
    new = frame(NEW, shop=np.where((TRUTH == 1) & (np.arange(300) > 60), "web", old["shop"]))
    new.loc[0, "age"] = np.nan
    result = cv.recheck(old, LABELS, new, metric="gower")
    assert (statuses(result), result.moves["level"][0]) == (["same", "moved", "same"], "web")
    assert (result.moves["then"][0], result.moves["now"][0]) == (0, pytest.approx(0.8, abs=0.02))
    assert list(old["shop"].cat.categories) == ["north", "south"]


def test_one_extreme_new_row_does_not_stretch_gowers_ranges():
    result = cv.recheck(OLD, LABELS, np.vstack([NEW, [1e9, 5, 5]]), metric="gower")
    assert np.mean(result.labels[:300] == TRUTH) > 0.98


def test_columns_are_matched_by_name():
    result = cv.recheck(frame(OLD, segment=LABELS), "segment", frame(NEW, note="x").iloc[:, ::-1])
    assert result.labels.tolist() == cv.recheck(OLD, LABELS, NEW).labels.tolist()
    assert result.notes == ("Not used, as the old rows have no such feature: note.",)


def test_two_anndata_objects(tmp_path, capsys):
    anndata = pytest.importorskip("anndata")
    old, new = anndata.AnnData(OLD), anndata.AnnData(NEW[TRUTH != 1])
    old.obs["leiden"], new.obs["again"] = LABELS, TRUTH[TRUTH != 1]
    result = cv.recheck(old, "leiden", new, new_labels="again")
    assert (statuses(result)[1], result.matches["event"][1]) == ("gone", "vanishes")
    paths = [str(tmp_path / name) for name in ("old.h5ad", "new.h5ad")]
    old.write_h5ad(paths[0])
    new.write_h5ad(paths[1])
    assert main(["recheck", *paths, "--labels", "leiden"]) == 0
    assert "Cluster 1 is gone" in capsys.readouterr().out


def test_new_rows_are_scaled_and_filled_as_the_old_were():
    new = NEW[TRUTH == 1]
    new[0, 2] = np.nan
    result = cv.recheck(OLD, LABELS, new, scale="range", missing="fill")
    assert (statuses(result)[::2], result.labels[0]) == (["gone", "gone"], 1)
    assert np.mean(result.labels == 1) > 0.95


def test_dropped_rows_keep_their_places():
    old, new = OLD.copy(), NEW.copy()
    old[7, 2] = new[4, 2] = np.nan
    result = cv.recheck(old, LABELS, new, missing="drop-rows", new_labels=TRUTH)
    assert (result.rows_then, result.rows_now, result.labels[3:6].tolist()) == (299, 299, [0, -1, 2])
    assert np.flatnonzero(np.isnan(result.confidence)).tolist() == [4]
    assert cv.recheck(OLD, LABELS, new, missing="drop-columns").labels[4] == 1


def test_repeated_old_rows_do_not_make_other_rows_seem_far():
    result = cv.recheck(OLD.repeat(12, axis=0), LABELS.repeat(12), np.vstack([NEW, FAR[:1]]))
    assert (np.mean(result.labels[:300] == TRUTH) > 0.98, result.labels[300]) == (True, -1)


def test_rows_among_noise_are_noise():
    noise, more = np.random.default_rng(0).uniform(30, 60, (2, 40, 3))
    result = cv.recheck(np.vstack([OLD, noise]), np.append(LABELS, [-1] * 40), np.vstack([NEW, more]))
    assert (result.holds, len(result.clusters), set(result.labels[300:])) == (True, 3, {-1})


def test_too_few_rows_is_not_a_pass():
    result = cv.recheck(np.vstack([OLD, FAR[:2]]), np.append(LABELS, [3, 3]), FAR[2:3])
    assert (result.labels.tolist(), result.tested, set(statuses(result))) == ([3], False, {"too few rows"})
    assert "too few rows to test" in result.verdict


@pytest.mark.parametrize("old", [[[0.0], [1.0]], np.zeros((30, 1))])
def test_degenerate_tables_get_an_answer(old):
    result = cv.recheck(old, np.zeros(len(old), int), [0.0] * 8 + [99.0])
    assert result.labels.tolist() == [0] * 8 + [-1]


def test_two_clusterings_are_matched():
    centres = 15 * np.array([[0, 0], [1, 0], [2, 0], [3, 0], [4, 0], [2, 3]])
    groups, rng = np.arange(600) % 6, np.random.default_rng(0)
    old, new = centres[groups] + rng.normal(size=(2, 600, 2))
    found = np.array(["kept", "both", "both", "left", "", "fresh"], object)[groups]
    found[(groups == 3) & (new[:, 0] > 45)] = "right"
    result = cv.recheck(old[groups < 5], groups[groups < 5], new[groups != 4], new_labels=found[groups != 4])
    assert list(zip(*(result.matches[name] for name in ("event", "old", "new")), strict=True)) == [
        ("persists", (0,), ("kept",)),
        ("merges", (1, 2), ("both",)),
        ("splits", (3,), ("left", "right")),
        ("vanishes", (4,), ()),
        ("appears", (), ("fresh",)),
    ]


@pytest.mark.parametrize(
    ("new", "options", "message"),
    [
        (frame(NEW).drop(columns="spend"), {}, "X_new lacks the column 'spend'"),
        (frame(NEW, age="old"), {}, "'age' holds numbers in X but text in X_new"),
        (frame(NEW, age=pd.Timestamp(0)), {"metric": "gower"}, "'age' holds numbers in X but times in X_new"),
        (frame(NEW).mask(np.eye(300, 3, -2, bool)), {}, "X_new is missing a value at row 2, column 'age'"),
        (NEW[:, :2], {}, "X_new has 2 columns and X has 3"),
        (NEW[:0], {}, "X_new must be a table"),
        (None, {}, "X_new must be a table"),
        (NEW, {"metric": "precomputed"}, "no distances from the new rows"),
        (NEW, {"new_labels": [0, 1]}, "new_labels has 2 entries for 300 rows"),
        (frame(NEW), {"new_labels": "k"}, "new_labels='k' is no column of X_new"),
    ],
)
def test_refusals(new, options, message):
    with pytest.raises(InputError, match=message):
        cv.recheck(frame(OLD), LABELS, new, **options)


def test_the_plots_and_the_report_keep_labels_as_text(tmp_path):
    result = cv.recheck(OLD, np.array(["a", "<b>$x$", "c"])[LABELS], np.vstack([NEW[TRUTH != 1], FAR]))
    ax = cv.plot(result)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["<b>$x$", "a", "c", "new group 1"]
    assert [text.get_text() for text in ax.texts] == ["gone", "new"]
    page, text, data = (
        result.save(tmp_path / f"r.{end}").read_text("utf-8") for end in ("html", "md", "json")
    )
    assert ("<b>$x$" in page + text, page.count("<img"), "is gone" in text) == (False, 2, True)
    assert json.loads(data)["clusters"]["status"][0] == "gone"
    assert "labels" not in json.loads(data)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame(OLD, segment=np.array(list("abc"))[LABELS]).to_csv("old.csv", index=False)

    def run(new, options=""):
        new.to_csv("new.csv", index=False)
        return main(f"recheck old.csv new.csv --labels segment {options}".split()), *capsys.readouterr()

    return run


def test_the_command_gates_a_pipeline(run):
    assert run(frame(NEW), "--require holds")[0] == 0
    code, out, _ = run(
        frame(NEW, k=TRUTH)[TRUTH != 1], "--require holds --require gone==1 --new-labels k --json"
    )
    assert (code, [check["met"] for check in json.loads(out)["requirements"]]) == (3, [False, True])
    assert json.loads(out)["matches"]["event"] == ["persists", "vanishes", "persists"]
    code, _, err = run(frame(NEW[:2]), "--require holds")
    assert (code, "too few rows" in err) == (3, True)


def test_the_command_fills_from_the_old_file_and_saves_labels(run):
    new = frame(NEW[TRUTH == 1]).iloc[:, ::-1]
    new.loc[0, "age"] = np.nan  # the new rows' own median would put it in b
    assert run(new, "--missing fill --scale robust --save-labels out.csv --plot p.png -o r.md")[0] == 0
    saved = pd.read_csv("out.csv")
    assert list(saved) == ["visits", "spend", "age", "cluster", "cluster_confidence"]
    assert saved["cluster"][:2].tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("new", "options", "message"),
    [
        (frame(NEW).drop(columns="age"), "", "new.csv: it needs the features of old.csv: no column 'age'"),
        (frame(NEW, age="old"), "--missing fill", "'age' holds numbers in old.csv but text in new.csv"),
        (frame(NEW), "--save-labels old.csv", "old.csv is an input"),
        (frame(NEW), "--new-labels k", "--new-labels: no column 'k'"),
        (frame(NEW), "--metric precomputed", "no distances"),
    ],
)
def test_the_command_refuses_in_one_line(run, new, options, message):
    code, _, err = run(new, options)
    assert (code, err.count("\n")) == (2, 1)
    assert message in err
