"""Generators of data with no groups (`STRUCTURELESS`) and with known groups (`CLUSTERED`, `VARIED`).

A structureless family is called as `family(rng, n, d)` and returns an n x d table; a clustered family is
called in the same way and returns the table and its labels.
"""

import numpy as np


def correlated(rng, n, d, correlation):
    """Standard normal columns, every two with the same correlation."""
    shared = rng.normal(size=(n, 1))
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * rng.normal(size=(n, d))


def ball(rng, n, d):
    directions = rng.normal(size=(n, d))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * rng.random((n, 1)) ** (1 / d)


def student(rng, n, d, freedom):
    return rng.normal(size=(n, d)) / np.sqrt(rng.chisquare(freedom, (n, 1)) / freedom)


def outliers(rng, n, d):
    X = rng.normal(size=(n, d))
    stray = rng.random(n) < 0.03
    X[stray] = rng.uniform(-15, 15, (stray.sum(), d))
    return X


def mixed_units(rng, n, d):
    draws = (rng.normal, rng.lognormal, rng.uniform, rng.poisson, lambda size: rng.random(size) < 0.3)
    return np.column_stack([draws[j % 5](size=n) * 10 ** rng.uniform(-2, 4) for j in range(d)])


def one_hot(rng, n, d):
    """Independent categories of two to five levels, filling d columns."""
    blocks = [np.eye(levels)[rng.integers(levels, size=n)] for levels in rng.integers(2, 6, size=d)]
    return np.hstack(blocks)[:, :d]


def zero_inflated(rng, n, d):
    spend = rng.lognormal(3, rng.uniform(0.4, 1.2, d), (n, d)).round(2)
    return spend * (rng.random((n, d)) < rng.uniform(0.3, 0.8, d))


def thickened(rng, columns, d, noise):
    """A shape in the first columns, with noise in all d."""
    shape = np.column_stack(columns)[:, :d]
    return np.pad(shape, ((0, 0), (0, d - shape.shape[1]))) + rng.normal(0, noise, (len(shape), d))


def arc(rng, n, d, turn=0.5, noise=0.04):
    angle = rng.uniform(0, 2 * np.pi * turn, n)
    return thickened(rng, [np.cos(angle), np.sin(angle)], d, noise)


def bent(rng, n, d):
    x = rng.normal(size=n)
    return thickened(rng, [x, x**2], d, 0.25)


def s_curve(rng, n, d):
    t = rng.uniform(-1.5 * np.pi, 1.5 * np.pi, n)
    return thickened(rng, [np.sin(t), np.sign(t) * (np.cos(t) - 1), rng.uniform(0, 2, n)], d, 0.05)


def between(rng, low, high):
    """A number drawn evenly on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def sine(rng, n, d):
    t = rng.uniform(0, 2 * np.pi * rng.uniform(1, 4), n)
    return thickened(rng, [t, between(rng, 0.7, 1.5) * np.sin(t)], d, between(rng, 0.02, 0.2))


def swiss_roll(rng, n, d):
    t, depth = np.sqrt(rng.uniform(0.1, 1, n)) * rng.uniform(6, 12), between(rng, 1, 20)
    return thickened(
        rng, [t * np.cos(t), t * np.sin(t), rng.uniform(0, depth, n)], d, between(rng, 0.05, 0.5)
    )


def heaped(rng, n, d):
    """Ages, half of which people rounded to 5."""
    ages = rng.normal(45, 12, (n, d)).round()
    return np.where(rng.random((n, d)) < 0.5, (ages / 5).round() * 5, ages)


def filled(rng, n, d):
    X = correlated(rng, n, d, rng.uniform(0, 0.8))
    return np.where(rng.random((n, d)) < 0.2, np.median(X, axis=0), X)


def echoed(rng, n, d):
    copies = rng.integers(2, 6)
    return rng.normal(size=(n // copies + 1, d)).repeat(copies, axis=0)[:n] + rng.normal(
        0, between(rng, 1e-9, 1e-4), (n, d)
    )


def over_totals(rng, n, d):
    totals = round(between(rng, 20, 300)) + rng.integers(-2, 3, n)
    return rng.multinomial(totals, rng.dirichlet(np.full(d + 1, 3)))[:, :d] / totals[:, None]


def skewed_factors(rng, n, d):
    count = rng.integers(1, 4)
    shared = rng.normal(size=(n, count)) @ rng.normal(size=(count, d)) / np.sqrt(count)
    return np.exp(rng.uniform(0.3, 1.2) * (0.8 * shared + 0.5 * rng.normal(size=(n, d))))


BASIC = {
    "uniform cube": lambda rng, n, d: rng.random((n, d)),
    "uniform ball": ball,
    "round Gaussian": lambda rng, n, d: rng.normal(size=(n, d)),
    "correlated Gaussian": lambda rng, n, d: correlated(rng, n, d, 0.8),
    "lognormal": lambda rng, n, d: np.exp(correlated(rng, n, d, 0.3)),
    "exponential": lambda rng, n, d: rng.exponential(size=(n, d)),
    "Student t5": lambda rng, n, d: student(rng, n, d, 5),
    "1-to-5 answers": lambda rng, n, d: np.clip(np.round(3 + 1.2 * correlated(rng, n, d, 0.5)), 1, 5),
}

AWKWARD = {
    "counts": lambda rng, n, d: rng.poisson(rng.uniform(0.3, 8, d), (n, d)).astype(float),
    "log counts": lambda rng, n, d: np.log1p(rng.poisson(2 * np.exp(correlated(rng, n, d, 0.3)))),
    "binary": lambda rng, n, d: (correlated(rng, n, d, 0.2) < rng.uniform(-1, 1, d)).astype(float),
    "one-hot": one_hot,
    "zero-inflated": zero_inflated,
    "clipped": lambda rng, n, d: np.clip(correlated(rng, n, d, 0.3), -1, 1.5),
    "rounded": lambda rng, n, d: rng.random((n, d)).round(1),
    "repeated rows": lambda rng, n, d: rng.normal(size=(n // 4, d))[rng.integers(n // 4, size=n)],
    "outliers": outliers,
    "Cauchy": lambda rng, n, d: student(rng, n, d, 1),
    "Pareto": lambda rng, n, d: rng.pareto(1.5, (n, d)),
    "mixed units": mixed_units,
    "shares": lambda rng, n, d: rng.dirichlet(np.ones(d + 1), n)[:, :d],
    "arc": arc,
    "thin arc": lambda rng, n, d: arc(rng, n, d, turn=0.75, noise=0.01),
    "ring": lambda rng, n, d: arc(rng, n, d, turn=1, noise=0.08),
    "bent Gaussian": bent,
    "S curve": s_curve,
    "sine wave": sine,
    "flat sine wave": lambda rng, n, d: sine(rng, n, 2),
    "Swiss roll": swiss_roll,
    "rod": lambda rng, n, d: rng.random((n, d)) * np.r_[between(rng, 2, 100), np.ones(d - 1)],
    "falling spectrum": lambda rng, n, d: (
        rng.normal(size=(n, d)) / np.arange(1, d + 1) ** rng.uniform(0.2, 1.5)
    ),
    "skewed factors": skewed_factors,
    "heaped ages": heaped,
    "filled cells": filled,
    "near copies": echoed,
    "counts over totals": over_totals,
}

STRUCTURELESS = BASIC | AWKWARD


def blobs(rng, n, d, k=3, apart=8.0, shares=None):
    """k round Gaussians whose two closest centres are `apart` standard deviations from each other."""
    centres = rng.normal(size=(1, d))
    for _ in range(k - 1):  # the farthest of a few tries, so that no one pair sets the scale
        tries = rng.normal(size=(5, d))
        room = np.linalg.norm(tries[:, None] - centres, axis=2).min(axis=1)
        centres = np.vstack([centres, tries[room.argmax()]])
    closest = np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(k, 1)].min()
    edges = np.cumsum(np.full(k, 1 / k) if shares is None else shares)
    labels = np.searchsorted(edges, (np.arange(n) + 0.5) / n)
    return centres[labels] * apart / closest + rng.normal(size=(n, d)), labels


def unequal_units(rng, n, d):
    X, labels = blobs(rng, n, d - 1)
    return np.column_stack([rng.normal(0, 1000, n), X]), labels


def off_the_top(rng, n, d):
    """Two groups along the direction of least variance, which is no single column."""
    labels = np.arange(n) % 2
    X = rng.normal(0, rng.uniform(8, 20, d), (n, d))
    X[:, 0] = 7 * labels + rng.normal(size=n)
    return X @ np.linalg.qr(rng.normal(size=(d, d)))[0], labels


def one_column(rng, n, d):
    labels = np.arange(n) % 2
    X = rng.normal(0, 5, (n, d))
    X[:, -1] = 6 * labels + rng.normal(size=n)
    return X, labels


def noisy_blobs(rng, n, d):
    X, labels = blobs(rng, n, d, k=4)
    stray = rng.random(n) < 0.15
    X[stray] = rng.uniform(X.min(axis=0), X.max(axis=0), (stray.sum(), d))
    return X, np.where(stray, -1, labels)


def heavy_blobs(rng, n, d):
    X, labels = blobs(rng, n, d, apart=10)
    return X + student(rng, n, d, 2), labels


def rings(rng, n, d):
    labels, angle = np.arange(n) % 2, rng.uniform(0, 2 * np.pi, n)
    radius = 1 - 0.55 * labels
    return thickened(rng, [radius * np.cos(angle), radius * np.sin(angle)], d, 0.04), labels


def moons(rng, n, d):
    labels, angle = np.arange(n) % 2, rng.uniform(0, np.pi, n)
    side = 1 - 2 * labels
    return thickened(rng, [labels + side * np.cos(angle), labels / 2 + side * np.sin(angle)], d, 0.06), labels


def latent_classes(rng, n, d):
    """Yes-or-no answers that match one of two opposite profiles 85% of the time."""
    labels = np.arange(n) % 2
    return ((labels[:, None] + np.arange(d) + (rng.random((n, d)) < 0.15)) % 2).astype(float), labels


def count_profiles(rng, n, d):
    labels = np.arange(n) % 3
    return rng.poisson(np.where((labels[:, None] + np.arange(d)) % 3, 2, 14)).astype(float), labels


def touching_grid(rng, n, d):
    side, each = rng.integers(3, 7), rng.integers(40, 80)
    labels = np.arange(side * side * each) % (side * side)
    return np.column_stack(np.divmod(labels, side)) * rng.uniform(3.5, 5) + rng.normal(
        size=(len(labels), 2)
    ), labels


def corner_boxes(rng, n, d):
    labels = np.arange(n) % 5
    return np.array([[0, 0], [2, 0], [1, 1], [0, 2], [2, 2]])[labels] + rng.random((n, 2)), labels


def crescents(rng, n, d):
    """A sparse one beside a dense one."""
    labels, angle = 1 * (rng.random(n) < rng.uniform(0.15, 0.5)), rng.uniform(0, np.pi, n)
    side = 1 - 2 * labels
    shape = [labels + side * np.cos(angle), labels / 2 + side * np.sin(angle)]
    return thickened(rng, shape, 2, rng.uniform(0.03, 0.07)), labels


def tight_and_diffuse(rng, n, d):
    d, labels = max(d, 5), 1 * (rng.random(n) < rng.uniform(0.25, 0.5))
    spread = rng.normal(size=(n, 3)) @ np.abs(rng.normal(size=(3, d))) / 3 + 0.6 * rng.normal(size=(n, d))
    shift = rng.uniform(2, 5) * rng.random(d)
    return spread * (1 + labels[:, None] * rng.uniform(0.7, 2)) + np.outer(labels, shift), labels


def shapes_in_noise(rng, n, d):
    shape = (moons, rings, lambda rng, n, d: blobs(rng, n, d, rng.integers(3, 9), 7))[rng.integers(3)]
    X, labels = shape(rng, max(n, 600), 2)
    stray, margin = rng.random(len(X)) < rng.uniform(0.05, 0.3), np.ptp(X, axis=0) / 10
    X[stray] = rng.uniform(X.min(axis=0) - margin, X.max(axis=0) + margin, (stray.sum(), 2))
    return X, np.where(stray, -1, labels)


def plain_blobs(rng, n, d):
    k = rng.integers(2, 17)
    return blobs(rng, max(n, 12 * k), d, k, rng.choice([6, 8, 12]))


def touching_blobs(rng, n, d):
    k = rng.integers(2, 20)
    return blobs(rng, max(n, 60 * k), d, k, rng.uniform(3, 4.5))


def ellipses(rng, n, d):
    k = rng.integers(2, 9)
    X, labels = blobs(rng, max(n, 60 * k), d, k, rng.uniform(5, 9), rng.dirichlet(np.full(k, 3)))
    for own in (labels == label for label in np.unique(labels)):
        centre, turn = X[own].mean(axis=0), np.linalg.qr(rng.normal(size=(d, d)))[0]
        X[own] = centre + (X[own] - centre) * rng.lognormal(-0.2, 0.5, d) @ turn
    return X, labels


def parallel_cigars(rng, n, d):
    """Kinds that differ in shape, where size varies far more."""
    labels, d = np.arange(n) % 2, max(d, 3)
    shape = np.linalg.qr(np.column_stack([np.ones(d), rng.normal(size=d)]))[0][:, 1]
    size = rng.normal(0, between(rng, 5, 20), (n, 1))
    return size + np.outer(labels, shape * rng.uniform(5, 8)) + rng.normal(size=(n, d)) * rng.uniform(
        0.7, 1.5, d
    ), labels


def atlas(rng, n, d, k=50):
    """Very unequal groups in nine families, as cell types are."""
    shares = 1 / np.arange(1, k + 1) ** 1.2
    labels = rng.choice(k, n, p=shares / shares.sum())
    centres = (rng.normal(size=(9, d)) * 2.5)[np.arange(k) % 9] + rng.normal(size=(k, d)) * 1.5
    X = centres[labels] + rng.normal(size=(n, d)) * rng.uniform(0.7, 1.2, k)[labels, None]
    return X / np.sqrt(1 + np.arange(d) / 10), labels


CLUSTERED = {
    "2 blobs, 3 sd apart": lambda rng, n, d: blobs(rng, n, d, k=2, apart=3),
    "2 blobs, 4 sd apart": lambda rng, n, d: blobs(rng, n, d, k=2, apart=4),
    "2 blobs, 6 sd apart": lambda rng, n, d: blobs(rng, n, d, k=2, apart=6),
    "5 blobs, 6 sd apart": lambda rng, n, d: blobs(rng, n, d, k=5, apart=6),
    "30 blobs, 10 sd apart": lambda rng, n, d: blobs(rng, n, d, k=30, apart=10),
    "a 5% group": lambda rng, n, d: blobs(rng, n, d, k=2, apart=10, shares=[0.95, 0.05]),
    "blobs in noise": noisy_blobs,
    "heavy-tailed blobs": heavy_blobs,
    "unequal units": unequal_units,
    "off the top components": off_the_top,
    "in one column": one_column,
    "rings": rings,
    "moons": moons,
    "latent classes": latent_classes,
    "count profiles": count_profiles,
}

# These draw their own number of groups, distances or shares, and some their own shape.
VARIED = {
    "plain blobs": plain_blobs,
    "touching blobs": touching_blobs,
    "touching grid": touching_grid,
    "ellipses": ellipses,
    "parallel cigars": parallel_cigars,
    "boxes that touch at corners": corner_boxes,
    "unequal crescents": crescents,
    "tight and diffuse": tight_and_diffuse,
    "shapes in noise": shapes_in_noise,
}
