"""Every way of saving one table gives the same numbers and labels; doubt and damage give a message."""

import gzip
import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from clustervet.errors import InputError
from clustervet.files import delimited, load
from clustervet.files.limits import LIMITS

CLEAN = "x,y,group\n1.5,2000.25,NA\n-3,4.5,01\n5.75,6,1\n7,8.5,Côte\n2,1.25,NA\n"
X = [[1.5, 2000.25], [-3, 4.5], [5.75, 6], [7, 8.5], [2, 1.25]]
LABELS = ["NA", "01", "1", "Côte", "NA"]
BODY = CLEAN.split("\n", 1)[1]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [["x", "y", "group"], *([*row, label] for row, label in zip(X, LABELS, strict=True))]


@pytest.fixture
def file(tmp_path):
    def write(content, name="g[1].csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


SAME = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("2000", "2.000"),
    "thousands spaces": EUROPEAN.replace("2000", "2\u202f000"),
    "thousands commas": CLEAN.replace("2000.25", '"2,000.25"'),
    "currency": CLEAN.replace("2000.25", '"$2,000.25"').replace("4.5", "$4.50"),
    "accountant": CLEAN.replace("-3", "(3)"),
    "minus sign": CLEAN.replace("-3", "\u22123"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": each_line(lambda line: "".join(f"{cell:>9}" for cell in line.split(","))),
    "padded": each_line(lambda line: line.replace(",", " , ") + " "),
    "quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "quoted and spaced": each_line(lambda line: '"' + line.replace(",", '", "') + '"'),
    "trailing separator": each_line(lambda line: line + ","),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": EUROPEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ô", "o\u0302"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Survey, second wave\nRows,5\n\n" + CLEAN,
    "padded title": "Survey;;\n;;\n" + EUROPEAN + ";;\n",
    "comment": "# made by hand\n" + CLEAN,
    "numpy header": "# " + CLEAN.replace(",", " "),
    "sep line": "sep=;\n" + EUROPEAN,
    "group row": "place,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "total": CLEAN + "Total,2020.5,\n\nSource: survey\n",
    "other case": CLEAN.replace("group", " GROUP "),
    "R row names": "x y group\n"
    + "".join(f'"{i}" {r.replace(",", " ")}\n' for i, r in enumerate(BODY.split())),
    "pandas index": "," + "\n".join(f"{i - 1}," * (i > 0) + line for i, line in enumerate(CLEAN.split())),
    "workbook": workbook(data=ROWS),
    "workbook with title": workbook(
        notes=[["Read me"]], data=[[], ["Survey"], [], *([None, *r] for r in ROWS)]
    ),
    "parquet": pd.DataFrame(ROWS[1:], columns=ROWS[0], index=[4, 9, 2, 7, 5]).to_parquet(),
}


@pytest.mark.parametrize("name", SAME)
def test_same_as_the_clean_file(file, name):
    data = load(file(SAME[name]), labels="group")
    assert data.X.tolist() == X
    assert data.features == ["x", "y"]
    assert [labels.tolist() for labels in data.labels.values()] == [LABELS]


@pytest.mark.parametrize("name", ["clean", "gzip", "workbook", "parquet"])
def test_standard_input(monkeypatch, name):
    content = SAME[name]
    content = content.encode() if isinstance(content, str) else content
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    data = load("-", labels="group")
    assert (data.X.tolist(), data.record.source) == (X, "standard input")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5,2\n3,4.5\n5,1\n", [[1.5, 2], [3, 4.5], [5, 1]]),
        ("1,5;2\n3,5;4,5\n", [[1.5, 2], [3.5, 4.5]]),
        ("1 2\n3 4\n", [[1, 2], [3, 4]]),
        ("a;b;1,5\nc;d;2,5\n", [[1.5], [2.5]]),
        ("x,\ty\n1.5,\t2\n3,\t4\n", [[1.5, 2], [3, 4]]),
        ("0,1\n1.5,2.5\n3.0,4.0\n", [[1.5, 2.5], [3, 4]]),
        (",0,1\n0,7,2\n1,3,9\n", [[7, 2], [3, 9]]),
        ("0,1,kind\n7,2,0\n3,9,1\n", [[7, 2, 0], [3, 9, 1]]),
        ("x\n1\n5\n3\n", [[1], [5], [3]]),
        ("x;y\n1.234;0,5\n12;1,5\n", [[1234, 0.5], [12, 1.5]]),
        ('x,y\n"1,234",0.5\n12,1.5\n', [[1234, 0.5], [12, 1.5]]),
        ("x,y\n1.234,5%\n2.345,7.5%\n", [[1.234, 5], [2.345, 7.5]]),
        ("town  mean x  y\nNew York  1.5  2\nRome  3  4\nLa Paz  5  1\n", [[1.5, 2], [3, 4], [5, 1]]),
        ("x,note\n1,a;b\n2,c;d\n4,e;f\n", [[1], [2], [4]]),
        ("x,y\n0.1234567890123456789,1e-320\n1,2\n", [[0.12345678901234568, 1e-320], [1, 2]]),
    ],
)
def test_small_tables(file, text, expected):
    assert load(file(text)).X.tolist() == expected


@pytest.mark.parametrize(
    ("text", "message", "cure", "expected"),
    [
        ("0,1\n5,2\n3,9\n", "line 1 .*header=1.*header=0", {"header": 1}, [[5, 2], [3, 9]]),
        ("0,1\n5,2\n3,9\n", "header=0", {"header": 0}, [[0, 1], [5, 2], [3, 9]]),
        ("land,2019,2020\na,5,2\nb,3,9\n", "header=1", {"header": 1}, [[5, 2], [3, 9]]),
        ("x\n1,5\n2,25\n7,5\n", "line 1", {"separator": ";"}, [[1.5], [2.25], [7.5]]),
        ("Title\n1.5,2\n3,4.5\n", "`skip_lines`", {"skip_lines": [1]}, [[1.5, 2], [3, 4.5]]),
        (
            "x;y\n1,234;5\n2,345;3\n",
            "line 2, column 'x'.*decimal=",
            {"decimal": "comma"},
            [[1.234, 5], [2.345, 3]],
        ),
        ("x;y\n1.234;5\n2.345;3\n", "'1.234'.*decimal=", {"decimal": "comma"}, [[1234, 5], [2345, 3]]),
        (
            "x,y\n1,2\n3,5\n5,6,7\n",
            "line 4 has 3 cells.*skip_lines=.4.",
            {"skip_lines": "4"},
            [[1, 2], [3, 5]],
        ),
        ("x,y\n1,2\n3\n5,7\n", "line 3 has 1 cell where", {"skip_lines": "3"}, [[1, 2], [5, 7]]),
        ("x,y\ncm,kg\n1,2\n5,7\n", "line 2, column 'x' holds 'cm'", {"skip_lines": "2"}, [[1, 2], [5, 7]]),
        ("x,y\n1,2\n3,1\n2,2\n1,4\n7,9\n", "line 6 is the sum", {"skip_lines": "4-6"}, [[1, 2], [3, 1]]),
        ("x,名前\n1,ａ\n2,ｂ\n".encode("cp932"), "`encoding`", {"encoding": "cp932"}, [[1], [2]]),  # noqa: RUF001
        (workbook(a=ROWS, b=ROWS[:3]), "'a' and 'b'.*`sheet`", {"sheet": "B", "exclude": "group"}, X[:2]),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_the_message_names_the_argument_that_settles_it(file, text, message, cure, expected):
    with pytest.raises(InputError, match=message):
        load(file(text))
    assert load(file(text), **cure).X.tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "no rows"),
        ("x,y\n", "no rows"),
        ('x,y\n1,"a\n2,b\n3,c\n', "line 2 has a quotation mark"),
        ("x,y\n1,2\n3,4\nx,y\n5,6\n7,1\n", "line 4, column 'x' holds 'x'"),
        ("1.5,oops\n2,3.5\n4,5.5\n", "line 1"),
        ("1.5,,\n2,3.5,1\n4,5.5,2\n", "line 1"),
        ("x,y\n1,5,2\n2,5,3\n3,5,1\n", "line 2 has 3 cells.*decimal comma"),
        ("x,y\n$1,2\n$3,4\n€5,1\n", "line 4, column 'x' holds '€5'"),
        ("x;y\n1,5;2\n2,5;4\n3.5;1\n", "line 4, column 'x' holds '3.5'"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        (SAME["parquet"][:-20], "cannot be read"),
        (SAME["workbook"][:-200], "cannot be read"),
        (np.random.default_rng(0).bytes(5000), "encoding[`=]"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_damage_is_named(file, content, message):
    with pytest.raises(InputError, match=rf"g\[1\].csv: .*{message}"):
        load(file(content))


def test_no_such_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        load(tmp_path / "absent.csv")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_rows_and_lines_survive_every_block_boundary(file, monkeypatch, end):
    text = "x,note\n" + "".join(f'{3 * i % 7},"a,\n""b"""\n\n{i},c\n' for i in range(30)) + "1.7,é\n"
    for block in (60, 61, 67, 200):
        monkeypatch.setattr(delimited, "BLOCK", block)
        data = load(file(text.replace("\n", end).encode("cp1252")), labels="note")
        assert data.X.ravel().tolist() == [*(x for i in range(30) for x in (3 * i % 7, i)), 1.7]
        assert data.labels["note"][-3:].tolist() == [f'a,{end}"b"', "c", "é"]
        assert data.row_names()[-3:] == ["line 118", "line 121", "line 122"]


def test_late_decimal_comma(file):
    assert load(file("x;y\n" + "1;2\n" * 3000 + "1,7;3\n")).X[-1].tolist() == [1.7, 3]


def test_record_says_what_was_left_out(file):
    path = file(
        "Survey\n\nid," + "\n".join(f"{i}," * (i > 0) + r for i, r in enumerate(CLEAN.split())) + "\nTotal,,,"
    )
    assert load(path, labels="group").record.describe() == [
        f"Read 5 rows and 4 columns from {path.name} (utf-8 text separated by commas).",
        "Used 5 rows and 2 features: 'x' and 'y'.",
        "Not features: 'id' (identifier); 'group' (labels).",
        "Left out 1 line above the table: line 1 ('Survey').",
        "Left out 1 line below the table, as totals or remarks: line 9 ('Total').",
    ]


def test_a_total_amid_the_data_is_kept_and_pointed_out(file):
    data = load(file("firm,x\nShell,1\nTotal,5\nBP,2\n"))
    assert data.X.tolist() == [[1], [5], [2]]
    assert data.record.notes == ["Kept line 3 as data; if that is a total, leave it out with `skip_lines`."]


def test_npy_is_mapped_and_not_copied(tmp_path):
    values = np.array([[1.5, 2, 0], [3, 4, 1], [5, 9, -1]], dtype=np.float32)
    np.save(tmp_path / "a.npy", values)
    data = load(tmp_path / "a.npy", labels="3")
    assert isinstance(data.X, np.memmap)
    assert (data.X.dtype, data.X.tolist()) == (np.float32, values[:, :2].tolist())
    assert data.labels["column 3"].tolist() == [0, 1, -1]


def test_pickles_are_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}, {}]), allow_pickle=True)
    with pytest.raises(InputError, match="objects"):
        load(tmp_path / "a.npy")


def test_sparse_stays_sparse(tmp_path):
    sparse.save_npz(tmp_path / "a.npz", sparse.csc_matrix(X))
    assert load(tmp_path / "a.npz").X.toarray().tolist() == X
    np.savez(tmp_path / "b.npz", X)
    with pytest.raises(InputError, match="archive"):
        load(tmp_path / "b.npz")


def test_parquet_embedding_column(file):
    frame = pd.DataFrame({"e": X, "kind": pd.Categorical(LABELS), "day": pd.date_range("2024", periods=5)})
    data = load(file(frame.to_parquet()), labels="kind")
    assert (data.X.tolist(), data.features, data.labels["kind"].tolist()) == (X, ["e[0]", "e[1]"], LABELS)
    assert data.record.left_out == {"kind": "labels", "day": "dates"}


@pytest.mark.parametrize(
    ("unit", "limit", "content"),
    [
        ("bytes", 1000, gzip.compress(b"1,2\n" * 1000)),
        ("bytes of workbook", 1000, SAME["workbook"]),
        ("cells", 10, CLEAN),
        ("cells", 10, SAME["parquet"]),
        ("columns", 2, CLEAN),
        ("lines", 5, CLEAN),
    ],
    ids=range(6),
)
def test_limits(file, monkeypatch, unit, limit, content):
    monkeypatch.setitem(LIMITS, unit, limit)
    with pytest.raises(InputError, match=f"limit of {limit:,} {unit};"):
        load(file(content))


def test_far_off_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ100000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="cells of workbook"):
        load(tmp_path / "a.xlsx")
