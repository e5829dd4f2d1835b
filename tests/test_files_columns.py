"""Labels, the choice of features, missing cells and scaling."""

import json

import numpy as np
import pandas as pd
import pytest

from clustervet.errors import InputError
from clustervet.files import load

SHOP = """CustomerID,name,region,member,age,spend,joined,k2,k3
101,Ann,north,yes,30,1.5,2021-03-04,0,a
105,Bob,south,no,40,2.5,2020-11-23,0,b
103,Cy,north,yes,50,,2019-01-30,1,c
107,Di,,no,20,9.5,2022-07-15,1,a
109,Ed,north,no,60,4.5,2023-05-06,-1,b
"""


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("T F T", ["T", "F", "T"]),
        ("01 1 2", ["01", "1", "2"]),
        ("NA null None", ["NA", "null", "None"]),
        ("10 2 -1", [10, 2, -1]),
        ("1.0 0.0 -1.0", [1, 0, -1]),
        ("1.000000e+00 1.200000e+01 -1.000000e+00", [1, 12, -1]),
        ("a -1.0 -1", ["a", "-1", "-1"]),
        ("1.1 1.10 1", ["1.1", "1.10", "1"]),
        ("1 1.0 2", ["1", "1.0", "2"]),
        ("9007199254740993 9007199254740992 1", ["9007199254740993", "9007199254740992", "1"]),
    ],
)
def test_labels_stay_as_typed(file, cells, expected):
    text = "x,g\n" + "".join(f"{i}.5,{cell}\n" for i, cell in enumerate(cells.split()))
    assert load(file(text), labels="g").labels["g"].tolist() == expected


def test_lookalike_labels_are_pointed_out(file):
    notes = load(file("x,g\n1,a\n2,A\n4,b\n"), labels="g").record.notes
    assert notes == ["In 'g', 'a' and 'A' look alike but count as different groups."]


def test_a_row_without_a_label(file):
    path = file("x,g\n1,1\n2,\n4,0\n")
    with pytest.raises(InputError, match=r"line 3 has no label.*drop-rows"):
        load(path, labels="g")
    data = load(path, labels="g", missing="drop-rows")
    assert (data.X.tolist(), data.labels["g"].tolist()) == ([[1], [4]], [1, 0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0\n1\n0\n", [0, 1, 0]),
        ("cluster\n0\n1\n0\n", [0, 1, 0]),
        ("0\n2\n1\n2\n", [2, 1, 2]),
        (",0\n0,2\n1,1\n2,2\n", [2, 1, 2]),
        ("group 1\ngroup 2\ngroup 1\n", ["group 1", "group 2", "group 1"]),
        ("noise\n1\nnoise\n", ["noise", "1", "noise"]),
        ("ID,cluster\n9,c\n7,a\n5,z\n8,b\n", ["a", "b", "c"]),
    ],
)
def test_labels_from_a_second_file(file, text, expected):
    table, second = file("id,x\n7,1.5\n8,2\n9,4\n"), file(text, "labels.txt")
    assert load(table, truth_file=second).truth.tolist() == expected
    data = load(table, labels=str(second))
    assert [labels.tolist() for labels in data.labels.values()] == [expected]
    assert data.inputs == (table, second)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cluster\n0\n1\n", "2 rows below the header 'cluster', but the table has 3"),
        ("id,g\n7,a\n8,b\n5,a\n", "no row whose 'id' is '9'"),
        ("a,b\n0,1\n0,1\n1,0\n", "`labels_file`"),
    ],
)
def test_second_file_that_does_not_fit(file, text, message):
    with pytest.raises(InputError, match=message):
        load(file("id,x\n7,1.5\n8,2\n9,4\n"), labels_file=file(text, "labels.txt"))


def test_defaults_on_a_mixed_table(file):
    data = load(file(SHOP), labels="k2,K3", missing="drop-rows")
    assert data.X.tolist() == [[30, 1.5], [40, 2.5], [20, 9.5], [60, 4.5]]
    assert {name: labels.tolist() for name, labels in data.labels.items()} == {
        "k2": [0, 0, 1, -1],
        "k3": ["a", "b", "a", "b"],
    }
    assert data.categories["region"].tolist() == ["north", "south", "", "north"]
    assert list(data.categories) == ["region", "member"]
    assert (data.row_name(2), data.rows.tolist()) == ("CustomerID 107", [0, 1, 3, 4])
    record = json.loads(json.dumps(data.record.to_dict(), allow_nan=False))
    assert (record["rows_read"], record["columns_read"], record["rows_used"]) == (5, 9, 4)
    assert list(record["left_out"]) == ["CustomerID", "name", "region", "member", "joined", "k2", "k3"]
    assert record["notes"] == ["Dropped 1 row with missing cells: line 4."]


@pytest.mark.parametrize(
    ("name", "values", "kept"),
    [
        ("n", range(1, 31), False),
        ("user_id", [5, 9, 7] * 10, False),
        ("order number", range(900, 0, -30), False),
        ("order date", [45000, 45100, 44000] * 10, False),
        ("income", [(i * 37) % 101 * 500 for i in range(30)], True),
        ("price", range(100, 400, 10), True),
        ("age", range(20, 50), True),
        ("rank", [(i * 7) % 30 + 1 for i in range(30)], True),
        ("paid", range(900, 0, -30), True),
        ("key", [0, 5, 11] * 10, True),
        ("number of rooms", range(900, 0, -30), True),
    ],
)
def test_identifiers_and_integer_features(file, name, values, kept):
    path = file(f"x,{name}\n" + "".join(f"{i % 4}.5,{value}\n" for i, value in enumerate(values)))
    assert load(path).features == ["x", name][: 1 + kept]
    assert load(path, features=["x", name]).X[:, 1].tolist() == list(values)


def test_features_and_exclude(file):
    path = file(SHOP)
    assert load(path, features="k2,member").X.tolist() == [[0, 1], [0, 0], [1, 1], [1, 0], [-1, 0]]
    assert load(path, features="member:spend", exclude="spend").features == ["member", "age"]
    with pytest.raises(InputError, match=r"no column 'agee' \(did you mean 'age'"):
        load(path, exclude="agee")
    with pytest.raises(InputError, match=r"'region' is not numeric.*gower"):
        load(path, features="age,region")


def test_repeated_names_stay_apart(file):
    assert load(file("x,x,X\n1,5,3\n4,2,9\n"), exclude="X").features == ["x", "x (2)"]


@pytest.mark.parametrize("cells", ["1 2 oops 4", "1 2 oops oops oops oops 3"])
def test_a_stray_word_is_an_error(file, cells):
    path = file("x,y\n" + "".join(f"0.5,{cell}\n" for cell in cells.split()))
    with pytest.raises(InputError, match="line 4, column 'y' holds 'oops'"):
        load(path)
    assert load(path, categorical="y", metric="gower").X["y"].tolist() == cells.split()


def test_missing_cells(file):
    path = file("x,y\n1,NA\n2,4\n3,?\n4,10\n9,5\n")
    with pytest.raises(
        InputError, match=r"line 2, column 'y'.*drop-rows. \(loses 2 of 5\).*drop-columns.*fill"
    ):
        load(path)
    assert load(path, missing="fill").X[:, 1].tolist() == [5, 4, 5, 10, 5]
    assert load(path, missing="drop-rows").X.tolist() == [[2, 4], [4, 10], [9, 5]]
    assert load(path, missing="drop-columns").record.left_out == {"y": "missing cells"}
    with pytest.raises(InputError, match="line 3, column 'y' is infinite"):
        load(file("x,y\n1,2\n2,inf\n"), missing="fill")


def test_gower_keeps_types_and_gaps(file):
    frame = load(file(SHOP), labels="k3", categorical="k2", metric="gower").X
    assert frame.dtypes.astype(str).to_dict() == {
        "region": "category",
        "member": "bool",
        "age": "float64",
        "spend": "float64",
        "k2": "category",
    }
    assert np.argwhere(frame.isna().to_numpy()).tolist() == [[2, 3], [3, 0]]
    filled = load(file(SHOP), metric="hamming", missing="fill").X
    assert (filled["region"][3], filled["spend"][2]) == ("north", 3.5)


def test_na_is_a_category_unless_the_numbers_use_it_for_missing(file):
    assert load(file("x,r\n1,NA\n2,EU\n4,EU\n"), metric="gower").X["r"][0] == "NA"
    assert pd.isna(load(file("x,r\n1,NA\nNA,EU\n4,EU\n"), metric="gower").X["r"][0])


def test_tables_of_words_alone(file):
    body = "red,big\nblue,big\nred,small\n"
    for text in (body, "colour,size\n" + body):
        assert load(file(text), metric="hamming").X.iloc[:, 0].tolist() == ["red", "blue", "red"]


@pytest.mark.parametrize(
    ("scale", "expected"),
    [("standard", [-(1.5**0.5), 0, 1.5**0.5]), ("range", [0, 0.5, 1]), ("robust", [-1, 0, 1])],
)
def test_scale(file, scale, expected):
    X = load(file("x,y\n2,0.1\n4,0.1\n6,0.1\n"), scale=scale).X
    np.testing.assert_allclose(X, np.c_[expected, np.zeros(3)])


@pytest.mark.parametrize(
    "text",
    [
        "0,2,5\n2,0,3\n5,3,0\n",
        "0,1,2\n1,0,1\n2,1,0\n",
        "0,1,2\n0,2,5\n2,0,3\n5,3,0\n",
        ",id,b,c\nid,0,2,5\nb,2,0,3\nc,5,3,0\n",
        ",7,3,9\n7,0,2,5\n3,2,0,3\n9,5,3,0\n",
    ],
)
def test_distance_matrix(file, text):
    expected = [[float(cell) for cell in line.split(",")[-3:]] for line in text.split()[-3:]]
    assert load(file(text), metric="precomputed").X.tolist() == expected


def test_distance_matrix_stays_square(file):
    path = file("a,b,c,g\n0,2,5,x\n2,0,3,\n5,3,0,y\n")
    assert load(path, metric="precomputed", labels="g", missing="drop-rows").X.tolist() == [[0, 5], [5, 0]]
    with pytest.raises(InputError, match="not 3 rows by 2 numeric columns"):
        load(path, metric="precomputed", exclude="a")
