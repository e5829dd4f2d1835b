"""The command line, as a user and a pipeline meet it."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons

import clustervet as cv
from clustervet.cli import main
from clustervet.cli.customers import customers
from clustervet.cli.flags import as_flag
from clustervet.cli.requirements import Requirement
from clustervet.display.spelling import spelling
from clustervet.indices import INDICES

NUMBERS = ["age", "income", "visits", "basket"]
PROGRAM = [sys.executable, "-m", "clustervet"]
MANUAL = Path(__file__).parents[1] / "docs" / "command-line.md"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("customers.csv").write_text(customers(300, 0))
    Path("a.csv").write_text("x,count,group,one,odd\n0,3,a,a,a\n1,1,a,a,a\n4,1,b,a,b\n5,1,b,a,none\n")
    return pd.read_csv("customers.csv")


@pytest.fixture
def run(capsys):
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


@pytest.fixture
def document(run):
    def of(line):
        code, out, err = run(line + " --json")
        assert code == 0, err
        return json.loads(out, parse_constant=pytest.fail)

    return of


@pytest.mark.parametrize("line", re.findall(r"^clustervet (.*)$", MANUAL.read_text(), re.MULTILINE))
def test_the_manuals_commands_run(run, line):
    code, out, err = run(line)
    assert (code, bool(out)) == (0, True), err
    assert "failed" not in out.replace("undefined  failed", "")  # less the header of a count
    for saved in re.findall(r"(?:-o|--plot|--save-labels) (\S+)", line):
        assert Path(saved).stat().st_size > 1000


def test_score_gives_the_librarys_values(document, table):
    found = document("score customers.csv --labels segment --truth known_class")
    expected = cv.evaluate(table[NUMBERS], table.segment, truth=table.known_class)
    assert found["scores"] == pytest.approx(dict(expected))
    assert found["input"]["features"] == NUMBERS


@pytest.mark.parametrize(
    ("options", "silhouette"),
    [
        ("--labels group", 47 / 63),
        ("--labels group --weights count", 0.835812),
        ("--labels group --tolerance 0.01", 47 / 63),
        ("--labels odd --noise-label none", (3 / 4 + 2 / 3) / 3),
        ("--labels odd --noise-label none --noise singletons", (3 / 4 + 2 / 3) / 4),
        ("--labels one", None),
    ],
)
@pytest.mark.parametrize("command", ["score", "report"])
def test_scoring_options_reach_the_indices(document, command, options, silhouette):
    scores = document(f"{command} a.csv --features x --indices silhouette {options}")["scores"]
    assert scores == {"silhouette": silhouette and pytest.approx(silhouette, abs=1e-6)}


def test_column_weights_reach_gower(document, table):
    found = document(
        "score customers.csv --labels segment --features age,region --metric gower --column-weights age=9"
    )
    expected = cv.silhouette(table[["age", "region"]], table.segment, metric=cv.Gower({"age": 9}))
    assert found["scores"]["silhouette"] == pytest.approx(expected.value)


def test_labels_and_classes_need_no_features(document, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"found,known\na,x\na,x\nb,y\nb,y\n")))
    assert document("score - --labels found --truth known")["scores"]["adjusted_rand"] == 1


def test_a_report_without_labels_finds_and_saves_them_and_repeats(document):
    line = "report customers.csv --scale standard --save-labels found.csv"
    first, saved = document(line), pd.read_csv("found.csv")
    assert (first["k"], first["verdict"]["status"]) == (4, "supported")
    assert cv.agreement(saved.known_class, saved.cluster)["adjusted_rand"] > 0.98
    assert document(line) == first


def test_the_demo_finds_the_faults_put_in_it(document):
    report, table = document("demo"), pd.read_csv(io.StringIO(customers(600, 0)))
    oldest = next(trait for trait in report["traits"] if (trait["cluster"], trait["column"]) == ("E", "age"))
    assert oldest["inside"] == pytest.approx(table.age[table.segment == "E"].mean())
    assert [f["clusters"] for f in report["findings"] if f["code"] == "joined"] == [["B", "C"]]
    assert set(report["neighbourhood"]["misplaced"]["row"][:3]) == {
        f"customer_id C10{i}42" for i in (0, 2, 4)
    }


def test_choose_k_shows_how_the_levels_nest(run, document):
    centres = np.array([[0, 0], [6, 0], [40, 0], [46, 0], [0, 40], [6, 40]])
    np.save("pairs.npy", centres.repeat(50, axis=0) + np.random.default_rng(0).normal(size=(300, 2)))
    code, out, _ = run("choose-k pairs.npy")
    assert code == 0
    assert "Levels, coarse to fine" in out
    levels = {level["k"]: level for level in document("choose-k pairs.npy")["levels"]}
    assert re.findall(r"From (\d+) to \d+, these clusters split", out) == list(map(str, levels))[:-1]
    assert (levels[3]["sizes"], levels[3]["support"], len(levels[6]["parents"])) == ([100] * 3, 1, 6)


QUICK = {"n_resamples": 19, "max_rows": 120, "rng": 3}
QUICKLY = "--n-resamples 19 --max-rows 120 --seed 3"


@pytest.mark.parametrize(
    ("line", "call"),
    [
        (
            "separation --labels segment --noise-label E --metric manhattan",
            lambda X, t: cv.separation(X, t.segment, noise_label="E", metric="manhattan"),
        ),
        (
            f"significance --algorithm kmeans --k 3 {QUICKLY}",
            lambda X, t: cv.significance(X, "kmeans", k=3, **QUICK),
        ),
        (
            f"significance --algorithm ward --param k=2 --null pca,shuffle --index dunn {QUICKLY}",
            lambda X, t: cv.significance(X, "ward", k=2, null=["pca", "shuffle"], index="dunn", **QUICK),
        ),
        (
            f"significance --algorithm kmeans:k=2 --bounds -1,1e5 {QUICKLY}",
            lambda X, t: cv.significance(X, "kmeans", k=2, bounds=(-1, 1e5), **QUICK),
        ),
        (
            f"significance --algorithm kmeans --k 4 --truth known_class {QUICKLY}",
            lambda X, t: cv.significance(X, "kmeans", k=4, truth=t.known_class, **QUICK),
        ),
        (
            "significance --labels segment --truth region --unknown-class north",
            lambda X, t: cv.significance(X, t.segment, truth=t.region, unknown_class="north", rng=0),
        ),
        (
            f"stability --algorithm kmeans --k 3 {QUICKLY}",
            lambda X, t: cv.stability(X, "kmeans", k=3, **QUICK),
        ),
        (
            f"stability --algorithm average --labels segment --noise-label E --metric cosine {QUICKLY}",
            lambda X, t: cv.stability(
                X, "average", labels=t.segment, noise_label="E", metric="cosine", **QUICK
            ),
        ),
    ],
)
def test_the_tests_give_the_librarys_answer(document, table, line, call):
    found = document(f"{line} customers.csv")
    assert found.pop("input")["rows_used"] == 300
    with spelling(as_flag):
        assert found == call(table[NUMBERS], table).to_dict()


def test_compare_ranks_by_the_index_named(document):
    X, moons = make_moons(300, noise=0.05, random_state=0)
    pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "moons": moons, "km": X[:, 0] > 0.5}).to_csv(
        "m.csv", index=False
    )
    best = [
        document(f"compare m.csv --labels moons,km --rank-by {name}")["best"]
        for name in ("silhouette", "dbcv")
    ]
    assert best == ["km", "moons"]


def test_significance_takes_a_graph(document):
    graph = nx.karate_club_graph()
    Path("edges.txt").write_text("".join(f"{a} {b}\n" for a, b in graph.edges))
    found = document("significance edges.txt --metric graph --algorithm leiden --n-resamples 19")
    adjacency = nx.to_numpy_array(graph, weight=None)
    expected = cv.significance(adjacency, "leiden", metric="graph", n_resamples=19, rng=0)
    assert (found["null"], found["null_distribution"]) == ("degrees", expected.null_distribution.tolist())


def test_labels_are_tested_against_classes_whatever_the_features_lack(document, table):
    table.assign(age=table.age.where(table.index > 9)).to_csv("gaps.csv", index=False)
    assert document("significance gaps.csv --labels segment --truth known_class")["rows"] == 300


def test_stability_saves_each_rows_label_and_confidence(document, table):
    document("stability customers.csv --algorithm kmeans --k 5 --n-resamples 5 --save-labels saved.csv")
    saved, expected = (
        pd.read_csv("saved.csv"),
        cv.stability(table[NUMBERS], "kmeans", k=5, n_resamples=5, rng=0),
    )
    assert saved.cluster.tolist() == expected.labels.tolist()
    assert saved.cluster_confidence.tolist() == pytest.approx(expected.confidence, abs=1e-3)


@pytest.mark.parametrize(
    ("line", "met", "unmet"),
    [
        ("separation --labels known_class", ["support==1", "joined==0", "lumped==0"], []),
        ("separation --labels segment", ["joined==1"], ["support>0.9"]),
        ("separation --labels half", ["lumped==2"], []),
        ("separation --labels one", [], ["joined==0", "lumped>=0", "support>=0"]),
        (
            "significance --algorithm kmeans --k 4 --n-resamples 19",
            ["significant", "effect_size>3"],
            ["pvalue<0.05"],
        ),
        ("significance --labels segment --truth region", ["statistic<0.1"], ["significant"]),
        ("significance --algorithm dbscan:eps=1e-9", [], ["significant==0", "pvalue>=0"]),
        ("stability --algorithm kmeans --k 4 --n-resamples 5", ["stable", "min_jaccard>0.9"], []),
        (
            "stability --algorithm kmeans --k 9 --n-resamples 5",
            ["adjusted_rand<0.9"],
            ["stable", "min_jaccard>0.75"],
        ),
        ("stability --algorithm kmeans --k 1", [], ["stable==0"]),
    ],
)
def test_the_tests_figures_can_be_required(run, table, line, met, unmet):
    table.assign(one="all", half=table.known_class.factorize()[0] % 2).to_csv("b.csv", index=False)
    required = " ".join(f"--require '{text}'" for text in met + unmet)
    code, out, err = run(f"{line} b.csv --features {','.join(NUMBERS)} --scale standard --json {required}")
    assert [check["met"] for check in json.loads(out)["requirements"]] == [True] * len(met) + [False] * len(
        unmet
    )
    assert (code, err.count("is not met")) == (3 if unmet else 0, len(unmet))


def test_the_other_commands_print_json(document):
    scaled = "customers.csv --scale standard"
    assert document(f"compare {scaled} --labels segment,known_class")["best"] == "known_class"
    assert document(f"choose-k {scaled} --k 1-6")["k"] == 4
    assert document(f"tendency {scaled}")["clustered"]
    assert document(f"hierarchy {scaled} --linkage ward")["linkage"] == "ward"
    assert {index["name"] for index in document("indices")["indices"]} == set(INDICES)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("--labels group --require 'silhouette>=0.7' --require 'dunn == 3'", 0),
        ("--labels group --require 'silhouette>=0.7' --require 'dunn<3'", 3),
        ("--labels group --require 'dbcv>-1'", 0),
        ("--labels one --require 'silhouette>=-1'", 3),
    ],
)
def test_requirements_set_the_exit_code(run, options, code):
    status, out, err = run(f"score a.csv --features x --json {options}")
    assert status == code
    assert all(check["met"] for check in json.loads(out)["requirements"]) == (not code) == (not err)


@pytest.mark.parametrize(
    "line",
    [
        "compare m.csv --labels moons,km",
        "compare m.csv --labels moons,km --indices silhouette",
        "score m.csv --labels km --exclude moons --indices silhouette --tolerance 0.1",
        "report m.csv --labels moons --exclude km --indices silhouette",
        "report m.csv --exclude moons,km --indices dunn",
    ],
)
def test_a_requirement_never_changes_the_analysis(document, line):
    X, moons = make_moons(300, noise=0.05, random_state=0)
    pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "moons": moons, "km": X[:, 0] > 0.5}).to_csv(
        "m.csv", index=False
    )
    plain, gated = document(line), document(f"{line} --require 'dbcv>=-1' --require 'sse>0'")
    judged = X[:, 0] > 0.5 if plain.get("best") == "km" or line.startswith("score") else moons
    right = cv.evaluate(X, judged, indices=["dbcv", "sse"])
    assert [check["value"] for check in gated.pop("requirements")] == pytest.approx(list(right.values()))
    assert gated == plain


def test_a_report_that_tested_nothing_is_not_free_of_warnings(run, monkeypatch):
    code, _, err = run("report a.csv --features x --labels group --require warnings==0")
    assert (code, "could not be tested" in err) == (3, True)
    sound = (
        "report customers.csv --labels known_class --exclude segment --scale standard --require warnings==0"
    )
    assert run(sound)[0] == 0
    monkeypatch.setattr("clustervet.report.inquiry.neighbourhood", None)
    code, _, err = run(sound)
    assert (code, "failed" in err) == (3, True)


@pytest.mark.parametrize(
    ("requirement", "code"),
    [
        ("status==untested", 0),
        ("status==supported", 3),
        ("status!=untested", 3),
        ("status==good", 2),
        ("status>1", 2),
    ],
)
def test_the_status_can_be_required(run, requirement, code):
    assert run(f"report a.csv --features x --labels group --require '{requirement}'")[0] == code


@pytest.mark.parametrize("command", ["score", "report"])
@pytest.mark.parametrize("options", ["", "--features age,copy", "--column-weights copy=1"])
def test_a_copy_of_the_labels_is_a_feature_only_if_named(document, table, command, options):
    table = table[["age", "segment"]].assign(copy=table.segment.str.lower())
    table.to_csv("b.csv", index=False)
    found = document(f"{command} b.csv --labels segment --metric gower {options}")["scores"]["silhouette"]
    used = table[["age", "copy"] if options else ["age"]].to_numpy()
    assert found == pytest.approx(cv.silhouette(used, table.segment, metric="gower").value)


def test_an_excluded_measurement_describes_the_clusters_by_its_means(document, table):
    traits = document("report customers.csv --labels segment --exclude age --scale standard")["traits"]
    oldest = next(trait for trait in traits if (trait["cluster"], trait["column"]) == ("E", "age"))
    assert (oldest["level"], oldest["inside"]) == (
        None,
        pytest.approx(table.age[table.segment == "E"].mean()),
    )


def test_an_estimate_passes_only_if_its_interval_does():
    requirement = Requirement.parse("silhouette>=0.5", ["silhouette"])
    assert not requirement.check({"silhouette": 0.501}, {"silhouette": (0.496, 0.506)})["met"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("score nowhere.csv --labels group", "nowhere.csv"),
        ("score a.csv --labels grup", "grup"),
        ("score a.csv", "--labels"),
        ("score a.csv --lables group", "--lables"),
        ("score a.csv --labels group,one", "compare"),
        ("score a.csv --labels group --metric euclid2", "euclid2"),
        ("score a.csv --labels group --weights odd", "odd"),
        ("score a.csv --labels group --tolerance 5", "tolerance"),
        ("score a.csv --labels group --require silhouette", "in quotes"),
        ("score a.csv --labels group --require 'silhuette>0'", "did you mean silhouette"),
        ("score a.csv --labels group --require 'rand>0'", "truth"),
        ("score a.csv --labels group --column-weights x=2", "gower"),
        ("score a.csv --labels group --plot a.gif", ".png"),
        ("report a.csv -o a.pdf", ".html"),
        ("report a.csv -o absent/a.html", "no folder"),
        ("report a.csv --save-labels a.csv", "never overwritten"),
        ("report a.csv --algorithm kmeans --param eps=1", "eps"),
        ("report a.csv --param eps=1", "--algorithm"),
        ("choose-k a.csv --k many", "2-10"),
        ("compare a.csv --labels group", "two candidates"),
        ("compare a.csv --labels group,odd --rank-by silhuette", "Did you mean 'silhouette'"),
        ("hierarchy a.csv --k 2", "--save-labels"),
        ("separation a.csv", "--labels"),
        ("separation a.csv --labels group --require stable", "no figure named stable"),
        ("significance a.csv", "--algorithm"),
        ("significance a.csv --labels group", "--truth"),
        ("significance a.csv --labels group --truth odd --algorithm kmeans", "either"),
        ("significance a.csv --labels group --truth odd --null pca", "leave out --null"),
        ("significance a.csv --labels group --truth odd --k 2", "--k needs --algorithm"),
        ("significance a.csv --algorithm kmeans", "add --k"),
        ("significance a.csv --algorithm kmeans --k 2 --bounds 1", "--bounds takes two"),
        ("significance a.csv --algorithm kmeans --k 2 --null normel", "normel"),
        ("stability a.csv --labels group", "--algorithm"),
        ("stability a.csv --algorithm kmeans --k 2 --n-resamples 0", "--n-resamples"),
        ("stability a.csv --algorithm kmeans --k 2", "8 rows"),
        ("indices silhuette", "silhouette"),
        ("vet", "vet"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(run, line, cause):
    code, out, err = run(line + " --json")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_labels_cannot_drive_the_terminal(run):
    pd.DataFrame({"x": [0, 1, 4, 5], "g": ["\x1b[2Ja"] * 2 + ["[bold]b"] * 2}).to_parquet("b.parquet")
    out = run("report b.parquet --labels g")[1]
    assert "\x1b" not in out
    assert "[bold]b" in out


def test_ctrl_c_ends_cleanly_and_leaves_no_file(run, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("clustervet.report.inquiry.neighbourhood", interrupted)
    code, out, err = run("report a.csv --labels group -o a.html")
    assert (code, out, err.strip()) == (130, "", "")
    assert {path.name for path in Path().iterdir()} == {"a.csv", "customers.csv"}


def test_a_closed_pipe_ends_cleanly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, "indices"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from clustervet.cli import main; main(['--help']); main(['report', '--help']);"
        "sys.exit(bool({'numba', 'sklearn', 'numpy', 'pyarrow'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert b"choose-k" in done.stdout


def test_a_sparse_file_and_a_distance_matrix_are_vetted(document):
    from scipy.sparse import csr_array, save_npz

    x = np.array([[1.0], [2], [5], [6]])
    save_npz("x.npz", csr_array(x))
    np.save("d.npy", abs(x - x.T))
    for source in ("x.npz", "d.npy --metric precomputed"):
        report = document(f"report {source} --labels-file a.csv --labels group")
        assert (report["scores"]["silhouette"], report["failures"]) == (pytest.approx(47 / 63), {})
