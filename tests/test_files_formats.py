"""Tables as R, Weka, Orange, pandas and spreadsheets write them, and their columns that are no features."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clustervet.errors import InputError
from clustervet.files import delimited, load
from clustervet.files.grid import Grid
from clustervet.files.limits import LIMITS

GROUPS = np.arange(60) // 20
X = (np.random.default_rng(0).normal(size=(60, 2)) + 8 * GROUPS[:, None]).round(3)
TABLE = pd.DataFrame(X, columns=["x", "y"])


@pytest.fixture
def read(tmp_path):
    def of(content, **options):
        content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / "table", **options)

    return of


def body(frame, separator=",", **options):
    return frame.to_csv(index=False, header=False, sep=separator, **options)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("seurat_clusters", GROUPS, "looks like labels"),
        ("RNA_snn_res.0.8", np.arange(60) // 7, "looks like labels"),
        ("leiden_res0.5", GROUPS, "looks like labels"),
        ("KMeans4", np.arange(60) % 4 - 1, "looks like labels"),
        ("old_cluster", 100 * GROUPS, "looks like labels"),
        ("z", 2.5 * (np.arange(60) % 2), "repeats the labels"),
        ("Sample Number", np.r_[1:31, 1:19, 1:13], "identifier"),
        ("Sample Number", np.r_[1:31, 1:19, 1:13][np.arange(60) * 7 % 60], "identifier"),
        ("bird", np.r_[1:31, 1:19, 1:13], "row counter"),
        ("month", np.arange(60) % 12 + 1, None),
        ("sales target", 500 * (GROUPS + 2), None),
        ("number of clusters", GROUPS, None),
        ("children", GROUPS, None),
    ],
)
def test_columns_of_labels_and_counters_are_left_out_and_named(read, name, values, reason):
    table = TABLE.assign(g=np.arange(60) % 2, **{name: values})
    data = read(table, labels="g")
    assert (data.record.left_out.get(name), data.X[:, :2].tolist()) == (reason, X.tolist())
    assert len(data.features) == 2 + (reason is None)
    assert read(table, labels="g", features=["x", name]).X[:, 1].tolist() == list(values)
    assert read(table, labels="g", include=name).features == ["x", "y", name]


def test_labels_in_words_are_left_out_under_gower(read):
    table = TABLE.assign(
        g=GROUPS, z=np.array(list("abc"))[GROUPS], cluster=list("pq") * 30, town=list("stu") * 20
    )
    assert read(table, labels="g", metric="gower").features == ["x", "y", "town"]


def test_a_column_of_labels_stays_if_it_is_the_only_one(read):
    assert read(pd.DataFrame({"cluster": GROUPS, "g": GROUPS}), labels="g").features == ["cluster"]


@pytest.mark.parametrize("order", [np.arange(60), np.arange(60) * 7 % 60])
@pytest.mark.parametrize("columns", [["x", "y", "g"], ["g", "x", "y"]])
def test_the_class_of_a_table_without_a_header(read, columns, order):
    data = read(body(TABLE.assign(g=GROUPS + 1)[columns].iloc[order]))
    assert (data.X.tolist(), list(data.record.left_out.values())) == (
        X[order].tolist(),
        ["looks like labels"],
    )


def test_ratings_without_a_header_are_all_features(read):
    ratings = np.random.default_rng(0).integers(1, 6, (60, 4))
    assert read(body(pd.DataFrame(ratings))).X.tolist() == ratings.tolist()


def test_a_measurement_that_is_excluded_stays_numbers(read):
    data = read(TABLE.assign(age=20 + 9 * GROUPS, segment=GROUPS), exclude="age,segment", keep_amounts=True)
    assert (data.amounts["age"].tolist(), list(data.categories)) == ((20 + 9 * GROUPS).tolist(), ["segment"])


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.arange(60) * 7 % 60 * 3, name="account"),
        pd.Index(X[:, 0] / 7, name="account"),
        pd.RangeIndex(100, 160, name="account"),
        pd.MultiIndex.from_arrays([np.arange(60) * 5, GROUPS], names=["account", "shop"]),
    ],
)
def test_a_parquet_index_is_an_identifier(read, index):
    data = read(TABLE.set_axis(index).to_parquet())
    assert (data.X.tolist(), data.record.left_out) == (X.tolist(), dict.fromkeys(index.names, "identifier"))
    assert data.row_name(1).startswith("account ")


def parquet(embedding):
    stream = io.BytesIO()
    pq.write_table(pa.table({"e": embedding, "g": GROUPS}), stream, row_group_size=25)
    return stream.getvalue()


@pytest.mark.parametrize("shape", [(2,), (2, 1)])
def test_parquet_tensors_are_features(read, shape):
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(X.reshape(60, *shape))
    assert read(parquet(tensors), labels="g").X.tolist() == X.tolist()
    assert read(parquet(X.reshape(60, *shape).tolist()), labels="g").X.tolist() == X.tolist()


@pytest.mark.parametrize("absent", [None, []])
def test_a_row_without_its_embedding_is_a_row_of_missing_cells(read, absent):
    content = parquet([*X[:30].tolist(), absent, *X[31:].tolist()])
    with pytest.raises(InputError, match=r"row 31, column 'e\[0\]' has no value"):
        read(content, labels="g")
    assert read(content, labels="g", missing="drop-rows").X.tolist() == np.delete(X, 30, 0).tolist()


ARFF = """% A comment
@RELATION shops

@ATTRIBUTE name STRING
@attribute 'mean x' integer
@attribute\ty\treal [-9, 99]
@attribute opened date "yyyy-MM-dd"
@attribute kind {0,1,2}
@attribute class { a, 'é b' }
@DATA
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_arff(read, end):
    rows = (
        f"'shop {i}',{x},{y},2020-01-02,{i % 3}, {'a' if i % 2 else repr('é b')}\n% more\n"
        for i, (x, y) in enumerate(X)
    )
    text = (ARFF + "".join(rows)).replace("\n", end)
    data = read(text, labels="class")
    assert (data.X.tolist(), data.features, data.labels["class"][:2].tolist()) == (
        X.tolist(),
        ["mean x", "y"],
        ["é b", "a"],
    )
    assert read(text, labels="class", metric="gower").X["kind"].dtype == "category"
    with pytest.raises(InputError, match="row 1, column 'mean x' has no value"):
        read(text.replace(f",{X[0, 0]},", ",?,"))
    with pytest.raises(InputError, match=r"as ARFF .*line 11"):
        read(text.replace("'shop 0',", ""))


def test_sparse_arff(read):
    assert read("@relation r\n@attribute x real\n@attribute y real\n@data\n{0 1.5}\n{1 3}\n").X.tolist() == [
        [1.5, 0],
        [0, 3],
    ]


@pytest.mark.parametrize(
    "names", [np.arange(60) + 1, np.arange(60) * 7 % 61, [f"car {i}" for i in range(60)]]
)
@pytest.mark.parametrize("separator", " \t,;")
def test_rs_header_is_one_cell_short(read, separator, names):
    table = pd.DataFrame({"row": map(str, names), "x": X[:, 0], "y": X[:, 1], "g": GROUPS})
    data = read(
        separator.join(['"x"', '"y"', '"g"\n']) + body(table, separator, quoting=csv.QUOTE_NONNUMERIC),
        labels="g",
    )
    assert (data.X.tolist(), data.labels["g"].tolist()) == (X.tolist(), GROUPS.tolist())


@pytest.mark.parametrize("separator", " \t,;")
def test_rs_lone_column(read, separator):
    assert (
        read("x\n" + "".join(f"{i}{separator}{x}\n" for i, x in enumerate(X[:, 0], 1))).X.tolist()
        == X[:, :1].tolist()
    )


@pytest.mark.parametrize("header", ["", "x\ty\tg\n"])
@pytest.mark.parametrize("doubled", [[0], [7, 59], range(1, 50)])
def test_doubled_tabs(read, header, doubled):
    lines = body(TABLE.assign(g=GROUPS), "\t").splitlines(keepends=True)
    text = header + "".join(
        line.replace("\t", "\t\t", 1 + i % 2) if i in doubled else line for i, line in enumerate(lines)
    )
    assert read(text, labels="g" if header else "3").X.tolist() == X.tolist()


def test_two_tabs_around_a_missing_cell_stay_two(read):
    text = "x\ty\tz\n1.5\t\t3\n4\t5\t6\n7\t9\t2\n"
    assert read(text, missing="fill").X[0].tolist() == [1.5, 7, 3]
    with pytest.raises(InputError, match="line 5 has 4 cells"):
        read(text + "1\t\t2\t3\n", missing="fill")


@pytest.mark.parametrize(
    "rows",
    [
        "c\tc\td\n\t\tclass\n",
        "continuous\tcontinuous\t0 1 2\n\t\tc\n",
        "c\tc\td\n\t\t\n",
        "c\tc\tc\n\t\tmeta\n",
    ],
)
def test_oranges_three_header_rows(read, rows):
    text = "x\ty\tg\n" + rows + body(TABLE.assign(g=GROUPS), "\t")
    assert read(text).X.tolist() == X.tolist()
    assert read(text, labels="g").labels["g"].tolist() == GROUPS.tolist()


def test_letters_as_data_are_not_oranges(read):
    assert len(read("p,q\nc,d\nc,c\nd,s\n", metric="hamming").X) == 3


def test_a_formatted_empty_cell_far_down_a_sheet(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [["x", "y"], *X.tolist()]:
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.00"
    book.save(stream)
    assert read(stream.getvalue()).X.tolist() == X.tolist()


@pytest.mark.parametrize("row", [0, 59])
def test_a_very_long_quoted_cell(read, row):
    limit, notes = csv.field_size_limit(), ["short"] * 60
    notes[row] = 'a, "b"\n' * 40_000
    assert read(TABLE.assign(note=notes)).X.tolist() == X.tolist()
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("encoding", ["ascii", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["ARROW1", "GIF89a", "ID3", "OggS", "PAR1", "BZh9"])
def test_a_header_that_starts_like_a_binary_format(read, name, encoding):
    assert read(f"{name},y\n{body(TABLE)}".encode(encoding)).X.tolist() == X.tolist()


def test_too_many_cells_are_refused_after_the_first_block(read, monkeypatch):
    blocks, add = [], Grid.add
    monkeypatch.setattr(Grid, "add", lambda *arguments: (blocks.append(1), add(*arguments)))
    monkeypatch.setattr(delimited, "BLOCK", 1000)
    monkeypatch.setitem(LIMITS, "cells", 12_000)
    with pytest.raises(InputError, match="limit of 12,000 cells"):
        read(body(TABLE) * 110)
    assert len(blocks) == 1
    assert len(read(body(TABLE) * 100).X) == 6000


@pytest.mark.parametrize("header", ["", "height\n"])
def test_a_lone_column_of_decimal_commas(read, header):
    assert read(header + "1,5\n2,05\n-7\n3,25\n").X.ravel().tolist() == [1.5, 2.05, -7, 3.25]
    with pytest.raises(InputError, match=r"'1,5' may be one number or two.*decimal=.comma.*separator=.comma"):
        read(header + "1,5\n2,7\n7,1\n3,25\n")
    assert read(header + "1,5\n2,7\n7,1\n3,25\n", decimal="comma").X.ravel().tolist() == [1.5, 2.7, 7.1, 3.25]


def test_two_columns_of_whole_numbers(read):
    assert read("1,5\n2,7\n7,1\n3,25\n", separator="comma").X.tolist() == [[1, 5], [2, 7], [7, 1], [3, 25]]
    assert read("1,5\n2,70\n7,1\n3,25\n").X.tolist() == [[1, 5], [2, 70], [7, 1], [3, 25]]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["Москва", "Сочи"]),
        ("cp1251", ["да", "ЮГ"]),
        ("cp1253", ["Αθήνα", "Πάτρα"]),
        ("gbk", ["北京", "上海"]),
    ],
)
def test_another_script_is_never_garbled(read, encoding, words):
    content = TABLE.assign(g=words * 30).to_csv(index=False).encode(encoding)
    with pytest.raises(InputError, match="encoding="):
        read(content, labels="g")
    assert read(content, labels="g", encoding=encoding).labels["g"][:2].tolist() == words


@pytest.mark.parametrize("words", [["créée", "à"], ["Þór", "Größe"], ["ação", "µg"], ["£5", "°C"]])
def test_western_accents_need_no_encoding(read, words):
    content = TABLE.assign(g=words * 30).to_csv(index=False).encode("cp1252")
    assert read(content, labels="g").labels["g"][:2].tolist() == words


@pytest.mark.parametrize("scale", [None, "standard", "range", "robust"])
def test_cells_of_1e308(read, scale):
    table = (TABLE - 8).mask(X[0, 0] == TABLE)
    right = read(table, scale=scale, missing="fill").X * (1 if scale else 1.5e307)
    np.testing.assert_allclose(read(table * 1.5e307, scale=scale, missing="fill").X, right, atol=1e-12)
