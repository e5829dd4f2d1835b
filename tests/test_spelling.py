"""A Python user reads arguments in a message, and a user of the command line reads flags."""

import ast
import inspect
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

import clustervet as cv
from clustervet.cli import main
from clustervet.cli.app import app
from clustervet.cli.flags import as_flag
from clustervet.files import load

PACKAGE = Path(cv.__file__).parent
LIBRARY = [path for path in sorted(PACKAGE.rglob("*.py")) if PACKAGE / "cli" not in path.parents]
COMMANDS = get_command(app).commands
FLAGS = {flag for command in COMMANDS.values() for parameter in command.params for flag in parameter.opts}
TYPED = re.compile(rf"(?<![\w-])--[a-z{{]|(?<![\w-])-[ok] [\w{{]|\bclustervet ({'|'.join(COMMANDS)})\b")


def calls_of_spelled(tree):
    return [
        node for node in ast.walk(tree) if isinstance(node, ast.Call) and ast.unparse(node.func) == "spelled"
    ]


@pytest.mark.parametrize(
    "text", ["pass --header 0", 'f"--{role}"', "or -o report.html", "clustervet choose-k"]
)
def test_the_search_for_flags_finds_them(text):
    assert TYPED.search(text)


def test_library_code_names_no_flag_or_command():
    assert [
        f"{path.relative_to(PACKAGE)}:{number}"
        for path in [*LIBRARY, *PACKAGE.rglob("*.html")]
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if TYPED.search(line)
    ] == []


def test_every_name_that_is_spelled_exists_for_both_readers():
    calls = [call for path in LIBRARY for call in calls_of_spelled(ast.parse(path.read_text("utf-8")))]
    names = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    assert {"missing", "cv.compare"} <= names
    functions = [load, *(getattr(cv, name) for name in dir(cv))]
    arguments = {name for f in functions if inspect.isfunction(f) for name in inspect.signature(f).parameters}
    others = {"save_labels", "report.merged.labels", *(f"cv.{name}" for name in dir(cv))}
    assert names - arguments - others == set()
    assert {word for name in names for word in as_flag(name).split()} - FLAGS - {
        "clustervet",
        *COMMANDS,
    } == set()


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


@pytest.mark.parametrize(
    ("text", "flag", "argument"),
    [
        ("x,y,g\n1,2,a\n3,,a\n5,7,b\n", "--missing drop-rows", 'missing="drop-rows"'),
        ("x,y,g\n1,2,a\n3,4,a,9\n5,7,b\n6,1,b\n", "--skip-lines 3", "skip_lines=[3]"),
        ("x;y;g\n1.234;5;a\n2.345;3;b\n", "--decimal comma", 'decimal="comma"'),
    ],
)
def test_each_reader_is_told_a_cure_that_works_as_typed(run, text, flag, argument):
    Path("t.csv").write_text(text)
    code, _, err = run("score t.csv --labels g")
    assert (code, flag in err, argument in err) == (2, True, False)
    assert run(f"score t.csv --labels g {flag}")[0] == 0
    with pytest.raises(cv.InputError, match=re.escape(argument)) as refusal:
        load("t.csv", labels="g")
    assert "--" not in str(refusal.value)
    assert eval(f"load('t.csv', labels='g', {argument})").features == ["x", "y"]


@pytest.mark.parametrize(
    ("command", "clusterer", "flag", "argument"),
    [
        ("compare", "kmeans", "--k 3", "k=3"),
        ("choose-k", "dbscan", "--param eps=0.2,0.4,0.8", "eps=[0.2, 0.4, 0.8]"),
    ],
)
def test_a_clusterers_missing_parameter_is_named_for_its_reader(run, command, clusterer, flag, argument):
    X = np.random.default_rng(0).normal(size=(100, 2))
    np.save("cloud.npy", X)
    line = f"{command} cloud.npy --algorithm {clusterer}" + ",ward" * (command == "compare")
    assert flag in run(line)[2]
    assert run(f"{line} {flag}")[0] == 0
    with pytest.raises(cv.InputError, match=re.escape(argument)):
        cv.compare(X, [clusterer]) if command == "compare" else cv.choose_k(X, clusterer)


def test_a_finding_is_worded_for_its_reader(run):
    X = np.random.default_rng(0).normal(size=(100, 2))
    np.save("cloud.npy", X)
    assert "(--k 4-6)" in json.loads(run("report cloud.npy --json")[1])["findings"][0]["advice"]
    assert "(k=range(4, 7))" in cv.vet(X, rng=0).findings[0].advice


def test_users_own_text_is_never_respelled(run):
    Path("t.csv").write_text("--features:,`exclude`,g\n1,2,a\n3,5,b\n")
    Path("new.csv").write_text("--labels:,--categorical:\n1,2\n3,5\n")
    with pytest.raises(
        cv.InputError, match="`labels`: no column 'h'; the columns are '--features:', '`exclude`'"
    ):
        load("t.csv", labels="h")
    assert (
        "--labels: no column 'h'; the columns are '--features:', '`exclude`'"
        in run("score t.csv --labels h")[2]
    )
    err = run("recheck t.csv new.csv --labels g")[2]
    assert "needs the features of t.csv: no column '--features:'" in err
    assert re.search("'--labels:'.* '--categorical:'", err)
