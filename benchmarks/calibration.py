"""How often the verdicts cry wolf and how often they find real groups, beside the usual recipes.

    python -m benchmarks.calibration [PART ...] [--draws N] [--suite FOLDER]

The parts are recipes, power and separation. FOLDER is a clone of
github.com/gagolews/clustering-data-v1, or some of its sets; `recipes` then also counts the sets detected.
"""

import argparse
from pathlib import Path

import numpy as np

import clustervet as cv
from benchmarks.families import BASIC, CLUSTERED, STRUCTURELESS
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import seeded
from clustervet.clusterers import kmeans
from clustervet.evidence import LEVEL


def finds_groups(X, rng):
    return cv.tendency(X, rng=rng, repeats=1, n_resamples=0).clustered


def log_sse(X, labels):
    return np.log(sum(X[labels == c].var(axis=0).sum() * (labels == c).sum() for c in np.unique(labels)))


def sse_curve(X, rng):
    return [log_sse(X, kmeans(X, k, rng, starts=1) if k > 1 else np.zeros(len(X))) for k in range(1, 5)]


def recipes(X, rng):
    """Whether each recipe calls X clustered."""
    from scipy.stats import beta

    size = min(len(X) // 10, 100)
    ours = cv.tendency(X, rng=rng, sample_size=size, n_resamples=0)
    curve = sse_curve(X, rng)
    boxes = np.array([sse_curve(rng.uniform(X.min(axis=0), X.max(axis=0), X.shape), rng) for _ in range(19)])
    gap = boxes.mean(axis=0) - curve
    silhouette = max(cv.silhouette(X, kmeans(X, k, rng, starts=2)).value for k in range(2, 7))
    return {
        "SSE against a uniform box": curve[2] < boxes[:, 2].min(),
        "Hopkins, Beta test": beta.sf(ours.hopkins_samples[0], size, size) <= LEVEL,
        "Hopkins above 0.75": ours.hopkins > 0.75,
        "silhouette above 0.25": silhouette > 0.25,
        "gap statistic above k = 1": gap[0] < gap[1] - boxes[:, 1].std() * np.sqrt(1 + 1 / len(boxes)),
        "cv.tendency": ours.clustered,
    }


def run_recipes(options):
    cells = []
    for name, family in BASIC.items():
        for d in (2, 10, 50):
            rng = seeded(name, d)
            calls = [recipes(family(rng, 300, d), rng) for _ in range(options.draws)]
            cells.append(np.mean([list(call.values()) for call in calls], axis=0))
    files = sorted(options.suite.glob("*/*.data.gz")) if options.suite else []
    sets = {file.name: recipes(np.loadtxt(file, ndmin=2), seeded(file.name)) for file in files}
    print_header("recipe", "false alarms, mean", "worst cell", f"detected of {len(sets)}")
    for recipe, rates in zip(calls[0], np.transpose(cells), strict=True):
        print_row(recipe, rates.mean(), rates.max(), sum(found[recipe] for found in sets.values()))
    print("\ncv.tendency missed:", [name for name, found in sets.items() if not found["cv.tendency"]])


def rate(draw, draws, *cell):
    """The share of `draws` tables, each `draw(rng)`, in which groups are found."""
    rng = seeded(*cell)
    return float(np.mean([finds_groups(draw(rng), rng) for _ in range(draws)]))


def run_power(options):
    shapes = [(60, 2), (300, 2), (300, 10), (300, 50)]
    print_header("groups", *(f"{n} x {d}" for n, d in shapes))
    for name, family in CLUSTERED.items():
        print_row(
            name, *(rate(lambda rng, f=family, s=s: f(rng, *s)[0], options.draws, name, s) for s in shapes)
        )


def separation_rates(draw, draws, rng):
    """The shares of clusters called separated, and of clusterings said to hide groups."""
    tables = [cv.separation(*draw(rng), rng=rng).clusters for _ in range(draws)]
    separated = np.mean([table["pvalue"] <= LEVEL for table in tables])
    return float(separated), float(np.mean([(table["hidden_pvalue"] <= LEVEL).any() for table in tables]))


def cut_up(name, n, d, k):
    def draw(rng):
        X = STRUCTURELESS[name](rng, n, d)
        return X, kmeans(X, k, rng, starts=2)

    return f"k-means, k = {k}, on {name}, {n} x {d}", draw


def labelled(name, d, most=None):
    def draw(rng):
        X, labels = CLUSTERED[name](rng, 300, d)
        return X, labels.clip(max=most)

    return f"{name}, 300 x {d}" + ", two given one label" * (most is not None), draw


def run_separation(options):
    gaussians = ((40, 2, 2), (300, 2, 2), (300, 2, 5), (300, 10, 8), (100, 300, 2))
    cases = [cut_up("round Gaussian", *shape) for shape in gaussians]
    cases += [cut_up(name, 300, 2, 3) for name in ("uniform cube", "1-to-5 answers", "arc")]
    cases += [labelled(f"2 blobs, {apart} sd apart", 10) for apart in (3, 4, 6)]
    cases += [labelled("rings", 2), labelled("moons", 2), labelled("5 blobs, 6 sd apart", 10, most=3)]
    print_header("labels", "clusters called separated", "hidden groups reported")
    for name, draw in cases:
        print_row(name, *separation_rates(draw, options.draws, seeded(name)))


PARTS = {
    "recipes": run_recipes,
    "power": run_power,
    "separation": run_separation,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="PART")
    parser.add_argument("--draws", type=int, default=100, help="tables in each cell")
    parser.add_argument("--suite", type=Path, help="folder of public benchmark sets")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)
