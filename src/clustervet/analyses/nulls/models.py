"""Models of data with no groups. Each is fitted to a table, and returns a function that draws a like table."""

from collections.abc import Callable, Sequence

import numpy as np

from clustervet.analyses.nulls.margins import Margin
from clustervet.arrays import Floats

type Draw = Callable[[np.random.Generator], Floats]
_WIDEST_MATRIX = 1000  # columns up to which a matrix of correlations is affordable


def uniform(table: Floats, bounds: tuple[Floats, Floats] | None = None) -> Draw:
    """Uniform in the table's bounding box, or within `bounds`."""
    low, high = bounds or (table.min(axis=0), table.max(axis=0))
    shape, sides = table.shape, high - low
    return lambda rng: low + sides * rng.random(shape)


def pca_box(table: Floats) -> Draw:
    """Uniform in the bounding box of the principal components (Tibshirani, Walther and Hastie 2001)."""
    return _along_components(table, uniform)


def gaussian(table: Floats) -> Draw:
    """One Gaussian with the table's covariance."""
    return _along_components(table, lambda scores: _scaled(scores, np.random.Generator.standard_normal))


def flat(table: Floats) -> Draw:
    """A uniform box with the table's covariance."""
    return _along_components(
        table, lambda scores: _scaled(scores, lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape))
    )


def copula(table: Floats, nominal: Sequence[bool] | None = None) -> Draw:
    """Each column keeps its shape but has one mode; a Gaussian copula keeps the rank correlations.

    Missing cells stay where they are. A `nominal` column's codes are taken in their numeric order.
    """
    from scipy.special import ndtr

    missing = np.isnan(table)
    margins = [
        Margin.of(column if gaps.all() else column[~gaps], gaps.all() or (nominal is not None and nominal[j]))
        for j, (column, gaps) in enumerate(zip(table.T, missing.T, strict=True))
    ]
    factors = _latent_factors(np.column_stack([_normal_scores(column) for column in table.T]))

    def draw(rng: np.random.Generator) -> Floats:
        shares = ndtr(factors @ rng.standard_normal((factors.shape[1], len(missing))))
        drawn = np.column_stack([margin.at(row) for margin, row in zip(margins, shares, strict=True)])
        return np.where(missing, np.nan, drawn)

    return draw


def shuffled(table: Floats) -> Draw:
    """Each column shuffled on its own. Missing cells stay where they are."""

    def draw(rng: np.random.Generator) -> Floats:
        drawn = table.copy()
        for column in drawn.T:
            present = ~np.isnan(column)
            column[present] = rng.permutation(column[present])
        return drawn

    return draw


def same_spread(table: Floats, draw: Draw) -> Draw:
    """Give each draw the table's centre and total spread, so that an index compares shapes and not sizes."""
    centre, spread = table.mean(axis=0), table.var(axis=0).sum()

    def rescaled(rng: np.random.Generator) -> Floats:
        drawn = draw(rng)
        drawn = drawn - drawn.mean(axis=0)
        return np.asarray(centre + drawn * np.sqrt(spread * len(drawn) / (np.vdot(drawn, drawn) or 1)))

    return rescaled


def _along_components(table: Floats, model: Callable[[Floats], Draw]) -> Draw:
    centre = table.mean(axis=0)
    left, lengths, axes = np.linalg.svd(table - centre, full_matrices=False)
    draw = model(left * lengths)
    return lambda rng: centre + draw(rng) @ axes


def _scaled(scores: Floats, standard: Callable[[np.random.Generator, tuple[int, ...]], Floats]) -> Draw:
    shape, spread = scores.shape, scores.std(axis=0)
    return lambda rng: spread * standard(rng, shape)


def _normal_scores(column: Floats) -> Floats:
    """The mean of a standard normal over the ranks that each cell's value takes up; 0 for a missing cell."""
    from scipy.special import ndtri

    present, scores = ~np.isnan(column), np.zeros(len(column))
    _, slots, counts = np.unique(column[present], return_inverse=True, return_counts=True)
    edges = ndtri(np.append(0, counts.cumsum()) / max(len(slots), 1))
    density = np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
    scores[present] = (-np.diff(density) * len(slots) / counts)[slots]
    return scores


def _latent_factors(scores: Floats) -> Floats:
    """Rows of unit length whose products are the correlations of the normals behind the columns.

    Ties and gaps weaken a column's correlations by the spread that its scores lose. Undoing that on Fisher's
    scale comes close to the polychoric correlation.
    """
    n, width = scores.shape
    spread = np.where(scores.any(axis=0), scores.std(axis=0), 1)
    factors = (scores / spread).T / np.sqrt(n)
    if width <= _WIDEST_MATRIX:
        fisher = np.arctanh(np.clip(factors @ factors.T, -1 + 1e-12, 1 - 1e-12))
        correlations = np.tanh(fisher / np.outer(spread, spread))
        np.fill_diagonal(correlations, 1)
        values, vectors = np.linalg.eigh(correlations)
        factors = vectors[:, values > 0] * np.sqrt(values[values > 0])
    lengths = np.linalg.norm(factors, axis=1, keepdims=True)
    return np.asarray(factors / np.where(lengths > 0, lengths, 1))
