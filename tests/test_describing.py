"""What each cluster is: markers, keywords, typical rows and profiles; and the report's first screen."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustervet as cv
from benchmarks.families import blobs
from clustervet.cli import main

N = 300
GROUPS = np.arange(N) % 3
X = np.random.default_rng(0).normal(size=(N, 12)) + 10 * np.eye(12)[GROUPS]
SUBJECTS = [["refund", "bill"], ["parcel", "courier"], ["password", "login"]]


def texts(subjects=SUBJECTS, joint=" "):
    rng, common = np.random.default_rng(0), ["please", "the", "help", "today", "my", "order"]
    return [joint.join([*rng.choice(common, 4), rng.choice(subjects[group])]) for group in GROUPS]


def counts():
    rates = np.full((N, 80), 0.2)
    rates[np.arange(N), 5 * GROUPS] = 3
    return np.random.default_rng(0).poisson(rates)


def vet(describe, **options):
    return cv.vet(X, GROUPS, describe=describe, indices="silhouette", rng=0, **options)


NAMES = [f"g{j}" for j in range(80)]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(counts(), columns=NAMES),
        pd.DataFrame(counts(), columns=NAMES).astype(pd.SparseDtype(int, 0)),
        (sparse.csc_matrix(counts()), NAMES),
        (counts(), np.array(NAMES)),
    ],
    ids=["frame", "sparse frame", "sparse", "array"],
)
def test_markers_have_an_effect_and_shares_but_no_pvalue(table):
    markers, values = vet(table).markers.to_frame(), counts()[:, 5]
    assert markers.groupby("cluster")["column"].first().tolist() == ["g0", "g5", "g10"]
    marker, inside = markers[markers["column"] == "g5"].iloc[0], GROUPS == 1
    assert marker["effect"] == pytest.approx((values[inside].mean() - values[~inside].mean()) / values.std())
    assert marker["share_inside"] == pytest.approx(np.mean(values[inside] > 0))
    assert marker["share_outside"] == pytest.approx(np.mean(values[~inside] > 0))
    assert not [name for name in markers if "pval" in name]


def test_columns_names_the_description_if_it_is_as_wide():
    assert vet(sparse.csr_array(counts()), columns=NAMES).keywords[1][0] == "g5"


def test_a_column_that_one_row_fills_is_no_marker():
    table = sparse.random(N, 3000, 1 / N, "csr", rng=np.random.default_rng(0))
    labels = np.where(np.arange(N) < 12, 3, GROUPS)
    assert not len(cv.vet(X, labels, describe=table, rng=0).markers)


@pytest.mark.parametrize(
    "form", [list, np.array, pd.Series, lambda own: pd.DataFrame({"id": range(N), "text": own})]
)
def test_texts_give_keywords_and_typical_texts(form):
    report = vet(form(texts()))
    assert [set(words) for words in report.keywords.values()] == list(map(set, SUBJECTS))
    rows = [one.row for one in report.examples[2]]
    assert [one.text for one in report.examples[2]] == [texts()[row] for row in rows]
    from_centre = np.linalg.norm(X - X[GROUPS == 2].mean(axis=0), axis=1)
    assert from_centre[rows].max() < np.quantile(from_centre[GROUPS == 2], 0.1)
    assert all(word in repr(report) for own in SUBJECTS for word in own)


@pytest.mark.parametrize("subjects", [[["退款"], ["包裹"], ["密码"]], [["वापसी"], ["पार्सल"], ["пароль"]]])
def test_keywords_are_found_in_other_scripts(subjects):
    assert list(vet(texts(subjects)).keywords.values()) == subjects


def test_missing_texts_and_texts_without_words_are_no_error():
    assert set(vet([None if row % 7 else text for row, text in enumerate(texts())]).keywords[0]) <= {
        *SUBJECTS[0]
    }
    assert not vet(["?"] * N).evidence.failures


def test_texts_stay_text():
    page = vet([f"<script>alert(1)</script> $a_$ {text}" for text in texts()]).to_html()
    assert "<script>" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; $a_$" in page


@pytest.mark.parametrize(
    ("describe", "cause"), [(texts()[1:], "299 entries"), (3, "a table"), ("text", "no column")]
)
def test_a_bad_description_is_refused(describe, cause):
    with pytest.raises(cv.InputError, match=cause):
        vet(describe)


def shops():
    return pd.DataFrame({"sales": 5e4 + 1e3 * X[:, 0], "staff": 20 + X[:, 1], "age": 40 + X[:, 2]})


@pytest.mark.parametrize(
    "how",
    [
        *({"scale": scale} for scale in ("standard", "robust", "log", "rank")),
        {"clusterer": make_pipeline(StandardScaler(), KMeans(3, random_state=0))},
    ],
    ids=str,
)
def test_profiles_keep_the_tables_units(how):
    first = cv.vet(shops(), GROUPS, rng=0, **how).evidence.traits[0]
    assert (first.column, first.inside) == ("sales", pytest.approx(shops().sales[GROUPS == 0].mean()))


def test_scale_is_as_on_the_command_line(tmp_path, capsys):
    frame = shops().assign(kind=GROUPS)
    frame.loc[5, "staff"], frame.loc[7, "age"] = np.nan, 9999
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    assert (
        main(["report", str(table), "--labels", "kind", "--scale", "log", "--missing", "fill", "--json"]) == 0
    )
    document, report = json.loads(capsys.readouterr().out), cv.vet(frame, "kind", scale="log", missing="fill")
    assert document["scores"]["silhouette"] == pytest.approx(report.scores["silhouette"])
    assert [trait["inside"] for trait in document["traits"]] == pytest.approx(
        report.markers["inside"].tolist()
    )
    assert "row 7 has age = 9,999" in cv.vet(frame, "kind", scale="robust", missing="fill").to_text().lower()


def test_rows_that_are_dropped_keep_their_place():
    frame = (
        shops()
        .assign(text=texts(), area=GROUPS.astype(str).astype(object) + "x")
        .set_axis(range(100, 100 + N))
    )
    frame.iloc[::9, 0] = np.nan
    halves = np.where((GROUPS == 0) & (X[:, 1] > 0), 3, GROUPS)
    options = {
        "scale": "standard",
        "missing": "drop-rows",
        "describe": "text",
        "embedding": X[:, :2],
        "rng": 0,
    }
    report = cv.vet(frame, halves, truth=GROUPS, **options)
    assert not report.evidence.failures
    assert cv.agreement(GROUPS, report.merged.labels)["adjusted_rand"] == 1
    assert all(frame.text[one.row] == one.text for own in report.examples.values() for one in own)
    assert np.array_equal(cv.vet(frame, **options).labels < 0, frame.sales.isna())


def test_the_command_line_describes_by_a_column_or_a_second_file(tmp_path, capsys):
    documents = pd.DataFrame({"topic": GROUPS, "text": texts()})
    np.save(vectors := tmp_path / "vectors.npy", X)
    documents.to_csv(beside := tmp_path / "documents.csv", index=False)
    pd.DataFrame(X).add_prefix("e").join(documents).to_csv(whole := tmp_path / "whole.csv", index=False)
    for arguments in (
        [whole, "--describe", "text"],
        [vectors, "--labels-file", beside, "--describe", beside],
        [vectors, "--labels-file", beside, "--describe-file", beside, "--describe", "text"],
    ):
        assert main(["report", *map(str, arguments), "--labels", "topic", "--json"]) == 0
        traits = json.loads(capsys.readouterr().out)["traits"]
        assert {trait["column"] for trait in traits} == {word for own in SUBJECTS for word in own}


@pytest.fixture(scope="module")
def forty():
    points, groups = blobs(np.random.default_rng(0), 2000, 20, 40, 9)
    return cv.vet(points, groups, describe=[f"about word{'z' * group}" for group in groups], rng=0)


def test_the_terminal_shows_one_screen_with_every_clusters_keywords(forty):
    lines = str(forty).split("\n")
    assert len(lines) <= 56
    assert f"The silhouette is {forty.scores['silhouette']:.2f}" in " ".join(lines)
    assert sum("word" in line for line in lines) == 40
    assert "dunn" in forty.to_text()


def test_forty_clusters_have_their_own_colours_and_names_that_do_not_overlap(forty):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    ax = cv.plot(forty)
    FigureCanvasAgg(ax.figure).draw()
    assert len({tuple(dots.get_facecolor()[0]) for dots in ax.collections}) == 40
    assert sorted(int(text.get_text()) for text in ax.texts) == list(range(40))
    boxes = [text.get_window_extent() for text in ax.texts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert cv.plot(forty, "profiles").images[0].get_array().shape == (40, 40)


def test_columns_of_the_frame_describe_by_their_names():
    frame = pd.DataFrame(X).add_prefix("e").assign(text=texts(), spent=100.0 * GROUPS + X[:, 11])
    report = cv.vet(frame, GROUPS, describe=["text", "spent"], rng=0)
    assert report.evidence.columns == 12
    assert set(report.markers["column"]) == {"spent", *(word for own in SUBJECTS for word in own)}
    with pytest.raises(cv.InputError, match='missing="fill"'):
        cv.vet(shops().mask(shops() > 6e4), GROUPS)
