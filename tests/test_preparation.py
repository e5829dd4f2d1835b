"""Scaling and missing cells, from Python and from a file."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import skew
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

import clustervet as cv
from clustervet import files
from clustervet.errors import InputError
from clustervet.inputs.preparation import SCALES, prepared


def amounts(n=600, zeros=0.0):
    rng = np.random.default_rng(0)
    X = np.exp(rng.normal(size=(n, 3)) + rng.normal(size=(n, 1)))
    return X * (rng.random(X.shape) >= zeros)


def shop():
    return pd.DataFrame(
        {
            "visits": pd.array([1, 2, None, 4, 9], "Int64"),
            "spend": [5.0, 1.0, 2.0, 8.0, 4.0],
            "region": ["south", None, "north", "south", "east"],
            "member": [True, False, True, True, False],
        },
        index=list("abcde"),
    )


@pytest.mark.parametrize(
    ("scale", "peer"), [("standard", StandardScaler), ("range", MinMaxScaler), ("robust", RobustScaler)]
)
def test_other_rows_are_scaled_as_scikit_learn_scales_them(scale, peer):
    old, new = np.split(amounts(), 2)
    table, _ = prepared(old, scale).preparation.apply(new)
    np.testing.assert_allclose(table, peer().fit(old).transform(new), atol=1e-12)


@pytest.mark.parametrize("scale", ["log", "rank"])
def test_skewed_amounts_are_evened_out_in_any_unit(scale):
    X = amounts(zeros=0.1) - [0, 0, 0.2]
    table = prepared(X, scale).table
    assert skew(X).min() > 3
    assert np.abs(skew(table)).max() < 1.1
    np.testing.assert_allclose([table.mean(axis=0), table.std(axis=0) - 1], 0, atol=1e-12)
    np.testing.assert_allclose(prepared(X * [1e-3, 7, 1e300], scale).table, table, atol=1e-9)
    assert (np.diff(table[X[:, 2].argsort(), 2]) >= 0).all()


@pytest.mark.parametrize("scale", ["log", "rank"])
def test_zeros_do_not_become_an_island(scale):
    table = prepared(amounts(zeros=0.5), scale).table
    assert np.diff(np.unique(table[:, 0]))[0] < 0.1
    assert not cv.tendency(table, n_resamples=0, repeats=1).clustered


def test_a_frame_keeps_its_index_text_and_booleans():
    given = shop()
    table, rows, preparation, notes = prepared(given, "range", "fill")
    assert table.to_dict("list") == {
        "visits": [0, 1 / 8, 2 / 8, 3 / 8, 1],
        "spend": [4 / 7, 0, 1 / 7, 1, 3 / 7],
        "region": ["south", "south", "north", "south", "east"],
        "member": given["member"].tolist(),
    }
    assert (list(table.index), len(rows), len(notes)) == (list("abcde"), 5, 2)
    assert given.equals(shop())
    assert preparation.apply(given.iloc[1:3])[0].equals(table.iloc[1:3])


def test_dropping():
    assert prepared(shop(), missing="drop-rows").rows.tolist() == [0, 3, 4]
    assert list(prepared(shop(), missing="drop-columns").table) == ["spend", "member"]
    assert prepared([[1, None], [2, 3], [4, 5]], "range", "drop-rows").table.tolist() == [[0, 0], [1, 1]]


def test_nothing_asked_is_nothing_done():
    X = amounts()
    assert prepared(X).table is X


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (csr_array(np.eye(3)), {"scale": "log"}, "scale would make the sparse X dense"),
        (np.eye(3), {"scale": "z"}, "scale must be 'standard'"),
        (np.eye(3), {"missing": True}, "missing must be 'drop-rows'"),
        ([[1, np.inf], [2, 3]], {"scale": "rank"}, "infinite at row 0, column 1"),
        ([[1, np.nan], [2, np.nan]], {"missing": "fill"}, "column 1 is empty"),
        ([[1, np.nan], [np.nan, 2]], {"missing": "drop-rows"}, "leaves no row"),
        ([[1, np.nan], [np.nan, 2]], {"missing": "drop-columns"}, "leaves no column"),
    ],
)
def test_refusals(X, options, message):
    with pytest.raises(InputError, match=message):
        prepared(X, **options)


@pytest.mark.parametrize("scale", SCALES)
def test_a_file_is_prepared_as_a_frame_is(tmp_path, scale):
    frame = pd.DataFrame(amounts(40, 0.2), columns=list("xyz")).mask(np.eye(40, 3, dtype=bool))
    frame.to_csv(tmp_path / "shop.csv", index=False)
    data = files.load(tmp_path / "shop.csv", scale=scale, missing="fill")
    np.testing.assert_allclose(data.X, prepared(frame, scale, "fill").table, atol=1e-12)
    np.testing.assert_allclose(data.unscaled, frame.fillna(frame.median()))
