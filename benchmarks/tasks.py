"""The data that the judge is fitted and measured on: public labelled sets, parts of them, and generated tables."""

import re
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import clustervet as cv
from benchmarks.families import BASIC, CLUSTERED, STRUCTURELESS, VARIED, between

FOLDS = 5
WITHOUT_GROUPS = ("single", "structureless", "gaussian")


class Task(NamedTuple):
    """`references` has a row for each known labelling, with -1 where it has none. `fine` is over-fine on purpose."""

    kind: str
    family: str
    name: str
    X: Any
    references: np.ndarray
    metric: str = "euclidean"
    fine: np.ndarray | None = None
    in_raw_units: bool = False

    @property
    def fold(self):
        """Sets from one source are never on both sides of a split."""
        return zlib.crc32(self.family.encode()) % FOLDS

    @property
    def scaled(self):
        """The table as a user who brings labels would have it."""
        return (
            self.X / np.where(self.X.std(axis=0) > 0, self.X.std(axis=0), 1) if self.in_raw_units else self.X
        )

    @property
    def numbers(self):
        """The scaled table, for methods that know only Euclidean distance."""
        if self.metric == "gower":
            return pd.get_dummies(self.X).to_numpy(float)
        return (
            self.X / np.linalg.norm(self.X, axis=1, keepdims=True) if self.metric == "cosine" else self.scaled
        )


def score(references, labels):
    """The best adjusted Rand index over the references, on the rows that each labels."""
    return max(adjusted_rand(truth[truth >= 0], labels[truth >= 0]) for truth in references)


def adjusted_rand(first, second):
    return cv.agreement(first, second, indices="adjusted_rand")["adjusted_rand"]


def seeded(*cell):
    """Each cell has its own stream, so that its figure does not depend on which others are run."""
    return np.random.default_rng(zlib.crc32(repr(cell).encode()))


def corpus(folder):
    """Real sets with groups, real single groups and made-up shapes, from groups/, single/ and shapes/."""
    families = pd.read_csv(Path(folder, "index.csv"), index_col="name")["family"]
    for kind, part in (("real", "groups"), ("single", "single"), ("shapes", "shapes")):
        for path in sorted(Path(folder, part).iterdir()):
            about = kind, families.get(path.stem) or re.match(r"\d*[a-z]+", path.stem.lower())[0], path.stem
            if path.suffix == ".csv":
                table = pd.read_csv(path, dtype=str)
                classes, fine = pd.factorize(table.pop("class"))[0], table.pop("fine").to_numpy(int)
                yield Task(*about, table, classes[None], "gower", fine)
            else:
                data = np.load(path)
                X, references = data["X"].astype(float), data["labels"].astype(int)
                yield Task(
                    *about,
                    X,
                    references,
                    str(data["metric"]),
                    data.get("fine"),
                    bool(data.get("standardise")),
                )


def suite(folder):
    """BATTERY/NAME.data.gz and BATTERY/NAME.labelsN.gz, as in github.com/gagolews/clustering-data-v1."""
    for path in sorted(Path(folder).glob("*/*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        references = np.array(
            [np.loadtxt(file, int) - 1 for file in sorted(path.parent.glob(f"{name}.labels*.gz"))]
        )
        yield Task("suite", path.parent.name, name, np.loadtxt(path, ndmin=2), references)


def parts_of(task, count):
    """Some of a real set's classes, each thinned by a rate of its own."""
    classes = task.references[0]
    for draw in range(count):
        rng, known = seeded(task.name, draw), np.unique(classes[classes >= 0])
        chosen = np.isin(classes, rng.choice(known, rng.integers(2, len(known) + 1), replace=False))
        kept = chosen & (rng.random(len(classes)) < rng.uniform(0.3, 1, classes.max() + 1)[classes])
        rows = rng.permutation(np.flatnonzero(kept))[: int(between(rng, 300, 2000))]
        if len(rows) >= 80:
            references = np.array([truth[rows] for truth in task.references if np.ptp(truth[rows])])
            yield task._replace(kind="parts", X=task.X.take(rows, axis=0), references=references, fine=None)


def gaussian_like(task, salt):
    """One Gaussian with a real set's covariance."""
    centred = task.numbers - task.numbers.mean(axis=0)
    X = seeded(task.name, salt).normal(size=(len(centred), len(centred))) @ centred / np.sqrt(len(centred))
    return Task("gaussian", task.family, task.name, X, np.zeros((1, len(X)), int))


def structureless(draws, salt):
    for name, family in STRUCTURELESS.items():
        for draw in range(draws):
            rng = seeded(name, draw, salt)
            n, d = (
                int(between(rng, 50, 5000)),
                rng.choice([1, 2, 2, 3, 5, 10, 20, 50] if name in BASIC else [2, 2, 3, 5, 10, 30]),
            )
            X = family(rng, n, d)
            yield Task("structureless", name, f"{name}, {n} x {d}", X, np.zeros((1, len(X)), int))


def generated(draws, salt):
    for name, family in (CLUSTERED | VARIED).items():
        for draw in range(draws * (2 if name in VARIED else 0 if "3 sd" in name else 1)):
            rng = seeded(name, draw, salt)
            n, d = int(between(rng, 150, 5000)), rng.choice([2, 2, 3, 5, 10, 30])
            X, labels = family(rng, n, max(d, 10) if name in ("latent classes", "count profiles") else d)
            yield Task("generated", name, f"{name}, {len(X)} x {X.shape[1]}", X, labels[None])


def every_task(corpus_folder, suite_folder, draws, salt):
    """The generated tables differ with the `salt`, so that those measured on are not those fitted on."""
    public = [*corpus(corpus_folder), *suite(suite_folder)]
    real = [task for task in public if task.kind == "real"]
    return [
        *public,
        *(gaussian_like(task, salt) for task in real),
        *structureless(draws, salt),
        *generated(max(draws // 4, 1), salt),
    ]
