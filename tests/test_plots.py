"""Plots show the result's own figures, keep users' text as text, and leave matplotlib as it was."""

import io
import itertools
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure

import clustervet as cv
from clustervet.plots.choose import kinds
from clustervet.plots.figures import picture

AWKWARD = np.array(["$a_$", "_under", "<b>&x</b>"], object)


def blobs(k, n=240):
    groups = np.arange(n) % k
    return np.random.default_rng(0).normal(size=(n, 3)) + 12 * groups[:, None], groups


def texts(draw):
    svg = ElementTree.fromstring(picture(draw, "svg"))
    return {element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")}


@pytest.fixture(scope="module")
def report():
    X, groups = blobs(3)
    return cv.vet(X, AWKWARD[groups], truth=AWKWARD[groups], clusterer="ward", rng=0)


@pytest.mark.parametrize(
    "kind", ["projection", "similarity", "silhouette", "confusion", "stability", "separation"]
)
def test_labels_stay_text(report, kind):
    assert set(AWKWARD) <= texts(lambda: cv.plot(report, kind))


def test_every_kind_draws_on_the_callers_axes_and_is_labelled(report):
    before = dict(mpl.rcParams)
    assert len(kinds(report)) == 16
    for kind in kinds(report):
        figure = Figure((3, 2))
        ax, other = figure.subplots(1, 2)
        assert cv.plot(report, kind, ax=ax) is ax
        assert ax.get_title("left")
        assert ax.get_xlabel() or kind == "agreement"
        assert not other.has_data()
        assert (figure.axes, figure.get_size_inches().tolist()) == ([ax, other], [3, 2])
    assert dict(mpl.rcParams) == before


def test_a_wrong_kind_names_the_right_ones():
    with pytest.raises(cv.InputError, match="dendrogram, cophenetic"):
        cv.plot(cv.hierarchy([0, 1, 5], "single"), "silhouette")


def test_the_silhouette_plot_holds_every_value():
    result = cv.silhouette([0, 2, 9, 10], [0, 0, 1, 1])
    drawn = np.concatenate([patch.get_data().values for patch in cv.plot(result).patches])
    assert sorted(drawn) == sorted(result.samples)


def test_an_undefined_result_says_why():
    assert "only one cluster" in cv.plot(cv.silhouette([0, 2, 9], [0, 0, 0])).texts[0].get_text()


def test_the_confusion_matrix_puts_matches_on_the_diagonal():
    ax = cv.plot(cv.agreement(list("aaabb"), [9, 9, 1, 1, 1]))
    assert [label.get_text() for label in ax.get_xticklabels()] == ["9", "1"]
    np.testing.assert_allclose(ax.images[0].get_array(), [[200 / 3, 100 / 3], [0, 100]])


@pytest.mark.parametrize("kind", ["similarity", "vat"])
def test_matrices_show_blocks_whatever_the_rows(kind):
    X, groups = blobs(2, 20_000)
    matrix = cv.plot(X, kind, labels=groups if kind == "similarity" else None).images[0].get_array()
    assert matrix.shape == (250, 250)
    assert max(matrix[:100, :100].max(), matrix[-100:, -100:].max()) < matrix[:100, -100:].min()


def test_a_projection_of_many_rows_keeps_noise_and_a_rare_cluster():
    X, groups = blobs(2, 200_000)
    groups[:3], groups[3:2000] = 2, -1
    ax = cv.plot(X, labels=groups)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["0", "1", "2", "noise"]
    assert len(ax.collections[-1].get_offsets()) == 3


@pytest.mark.parametrize("k", [2, 50])
def test_cluster_names_do_not_overlap(k):
    X, groups = blobs(k, 500)
    ax = cv.plot(cv.silhouette(X, groups))
    ax.figure.savefig(io.BytesIO(), format="png")
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert len(boxes) == k
    assert not any(first.overlaps(second) for first, second in itertools.pairwise(boxes))


def test_curves_have_error_bars_and_elbows():
    choice = cv.choose_k(blobs(3)[0], "kmeans", k=range(1, 8), gap=3, rng=0)
    assert cv.plot(choice, criterion="gap").containers[0].has_yerr
    assert cv.plot(choice, criterion="sse").lines[-1].get_xdata().tolist() == choice.elbows != []


def test_a_notebook_shows_a_plot_without_pyplot():
    code = (
        "import sys, clustervet as cv; png = cv.plot(cv.agreement([0, 1], [0, 1]))._repr_png_();"
        "assert png[1:4] == b'PNG' and 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
