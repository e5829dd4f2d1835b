"""Machines that are not as expected: damaged caches, full disks, containers, limits on threads, few fonts."""

import errno
import io
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from threadpoolctl import threadpool_info

import clustervet as cv
from clustervet.cli import main
from clustervet.plots import fonts
from clustervet.runtime import blocks, memory

# A kernel that inlines a function from another file, and is quick to compile.
PROBE = """
from clustervet.kernels.helper import step
from clustervet.kernels.jit import kernel

@kernel
def probe(x):
    return x + step()
"""
HELPER = "from clustervet.kernels.jit import inner\n\n@inner\ndef step():\n    return {}\n"
CALL = "from clustervet.kernels.probe import probe; print(probe(10), len(probe.stats.cache_hits))"
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)); "
posix = pytest.mark.skipif(os.name != "posix", reason="needs resource limits and /dev/full")


def python(code, **variables):
    done = subprocess.run(
        [sys.executable, "-B", "-c", code], env=os.environ | variables, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    """The kernels' folder in a copy of the package, with the probe compiled and cached."""
    shutil.copytree(
        Path(cv.__file__).parent, tmp_path / "clustervet", ignore=shutil.ignore_patterns("__pycache__")
    )
    folder = tmp_path / "clustervet" / "kernels"
    (folder / "probe.py").write_text(PROBE)
    (folder / "helper.py").write_text(HELPER.format(1))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    assert python(CALL) == "11 0"
    return folder


def test_an_upgrade_of_another_file_compiles_again_and_clears_the_old_code(kernels):
    (kernels / "helper.py").write_text(HELPER.format(2))
    assert [python(CALL), python(CALL)] == ["12 0", "12 1"]
    assert len(list(kernels.glob("__pycache__/*.nbc"))) == 1


def test_each_signature_has_an_index_of_its_own(kernels):
    """Two processes that saved to one index at once could give each other's code a name."""
    assert [python(CALL.replace("10", "0.5")) for _ in range(2)] == ["1.5 0", "1.5 1"]
    assert len(list(kernels.glob("__pycache__/probe*.nbi"))) == 2


def test_a_second_process_compiles_ahead_only_into_an_empty_cache(tmp_path):
    script = """
import subprocess
from clustervet.cli import compiling
compiling.thread_count = lambda: 2
subprocess.Popen.kill = lambda helper: print("helper", helper.wait())
with compiling.compiling_ahead():
    pass
"""
    assert [python(script, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)] == ["helper 0", ""]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_truncated_cache_is_made_again(kernels, ending):
    (file,) = kernels.glob(f"__pycache__/*.{ending}")
    file.write_bytes(file.read_bytes()[:100])
    assert [python(CALL), python(CALL)] == ["11 0", "11 1"]


@posix
def test_an_upgrade_on_a_full_disk_never_runs_the_old_code(kernels):
    (kernels / "helper.py").write_text(HELPER.format(2))
    assert [python(SMALL_DISK + CALL), python(CALL)] == ["12 0", "12 0"]


def test_without_the_compiler_the_command_says_why():
    table = Path(__file__).parents[1] / "examples" / "customers.csv"
    command = [sys.executable, "-m", "clustervet", "report", table, "--labels", "segment"]
    done = subprocess.run(
        command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "NUMBA_DISABLE_JIT" in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("argument", ["indices", "--help", "--version"])
def test_standard_output_on_a_full_disk(argument):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "clustervet", argument], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No space left" in done.stderr


def test_a_closed_pipe_as_windows_reports_it(tmp_path, monkeypatch, capsys):
    class Closed(io.TextIOWrapper):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    with Closed((tmp_path / "pipe").open("wb")) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert main(["indices"]) == 0
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 90, "memory.current": 50, "memory.stat": "inactive_file 20000000"}),
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 70, "job/memory.current": 10}),
        (
            "4:memory:/docker/a\n0::/",
            {"memory/memory.limit_in_bytes": 70, "memory/memory.usage_in_bytes": 10},
        ),
    ],
)
def test_a_tree_too_large_for_the_container_is_refused(tmp_path, monkeypatch, membership, files):
    for name, content in (files | {"cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content * 10**6 if isinstance(content, int) else content}\n")
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.free_memory() == 60 * 10**6
    with pytest.raises(cv.InputError, match="Use a sample"):
        cv.hierarchy(np.arange(4000), "average")


def overlapping_calls():
    """The BLAS threads during and after two calls, of which the first to start ends first."""
    from threadpoolctl import threadpool_limits

    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def call(started, go_on):
        def clusterer(rows):
            started.set()
            go_on.wait(60)
            during.update(threads())
            return rows[:, 0] > 1

        cv.compare([0, 1, 4, 5], [clusterer], indices="sse")

    import scipy.linalg  # noqa: F401

    with ThreadPoolExecutor(1) as passing:  # a thread that stayed would keep control of the limit
        passing.submit(threadpool_limits, 2).result()
    during, (first_in, second_in, first_out) = set(), (threading.Event() for _ in range(3))
    second = threading.Thread(target=lambda: (first_in.wait(60), call(second_in, first_out)))
    second.start()
    call(first_in, second_in)
    first_out.set()
    second.join()
    print(during, threads())


def test_overlapping_calls_give_blas_its_threads_back():
    code = "from tests.test_machine import overlapping_calls; overlapping_calls()"
    assert python(code, PYTHONPATH=str(Path(__file__).parents[1])) == "{1} {2}"


@pytest.mark.parametrize(
    ("settings", "threads"),
    [
        ({"n_jobs": 1}, 1),
        ({"n_jobs": 3}, 3),
        ({"n_jobs": -2}, 7),
        ({"n_jobs": 99}, 8),
        ({"prefer": "threads"}, 8),
    ],
)
def test_joblibs_number_of_jobs_is_honoured(monkeypatch, settings, threads):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(blocks, "_cores", lambda: 8)
    with joblib.parallel_config(**settings):
        assert blocks.thread_count() == threads


def test_one_job_keeps_every_fit_on_the_callers_thread(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    used = set()

    def halves(rows):
        used.add(threading.current_thread())
        return rows[:, 0] > np.median(rows)

    with joblib.parallel_config(n_jobs=1):
        cv.significance(np.arange(50), halves, null="uniform", n_resamples=19, rng=0)
    assert used == {threading.current_thread()}


def font_with(letters, path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 700))
    pen.lineTo((800, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "peak"], pen.glyph())
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(letter): "peak" for letter in letters})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (800, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": path.stem, "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("kind", ["projection", "similarity"])
def test_labels_are_drawn_in_installed_fonts_that_have_their_letters(tmp_path, monkeypatch, kind):
    (tmp_path / "broken.ttf").write_text("no font")
    installed = [
        font_with("東京", tmp_path / f"{kind}Han.ttf"),
        font_with("さか", tmp_path / f"{kind}Kana.ttf"),
    ]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [*installed, str(tmp_path / "broken.ttf")])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    fonts._families_with.cache_clear()
    ax = cv.plot([[0, 0], [1, 0], [4, 4], [5, 4]], kind, labels=["東京", "東京", "さか", "さか"])
    fonts._families_with.cache_clear()
    ax.figure.savefig(tmp_path / "plot.png")
    label = next(text for text in ax.findobj(fonts.Text) if text.get_text() == "東京")
    assert label.get_fontfamily()[1:] == [f"{kind}Han", f"{kind}Kana"]


def test_no_worker_imports_a_compiled_module_or_looks_for_libraries():
    """The two at once deadlock in the dynamic loader."""
    script = """
import sys, threading, numpy as np, threadpoolctl, clustervet as cv
seen = []
note = lambda what: threading.current_thread() is threading.main_thread() or seen.append(what)
sys.addaudithook(lambda event, args: event == "import" and str(args[1]).endswith((".so", ".pyd")) and note(args[0]))
search = threadpoolctl.ThreadpoolController.__init__
threadpoolctl.ThreadpoolController.__init__ = lambda self: (note("search"), search(self))[1]
cv.vet(np.random.default_rng(0).normal(size=(200, 3)) * [1, 1, 50])
assert not seen, seen
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=600)
