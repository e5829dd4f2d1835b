"""Gaussian mixtures grown from a given clustering.

A Gaussian's log density is linear in the products of the coordinates, so with those computed once each step
of EM is two matrix products. That makes a whole sweep about as cheap as one of scikit-learn's fits.
"""

import numpy as np

from clustervet.analyses.ranking.views import View
from clustervet.arrays import Floats, Ints

_DIMENSIONS = 10  # a full covariance in more needs more rows than a cluster usually has
_STEPS = 40
_TOLERANCE = 3e-4  # in log likelihood a row


class Mixtures:
    """Mixtures with full covariances, on the leading principal coordinates."""

    def __init__(self, view: View) -> None:
        unit = view.points[:, :_DIMENSIONS].std() or 1
        points, grain = view.points[:, :_DIMENSIONS] / unit, view.grain[:, :_DIMENSIONS] / unit
        self.rounding = grain.T @ grain / 12  # a rounded value stands for its whole step
        self.n, self.width = points.shape
        self.upper = np.triu_indices(self.width)
        self.terms = np.hstack(
            (np.ones((self.n, 1)), points, points[:, self.upper[0]] * points[:, self.upper[1]])
        )

    def refine(self, labels: Ints) -> tuple[Ints, float]:
        """Each row's likeliest component after EM from `labels`, and the BIC up to a constant."""
        shares, before = np.eye(labels.max() + 1)[:, labels], -np.inf
        for _ in range(_STEPS):
            logs = self._coefficients(shares @ self.terms) @ self.terms.T
            top = logs.max(axis=0)
            shares = np.exp(np.maximum(logs - top, -50))
            totals = shares.sum(axis=0)
            shares /= totals
            likelihood = (top + np.log(totals)).mean()
            if likelihood - before < _TOLERANCE:
                break
            before = likelihood
        return shares.argmax(axis=0), len(shares) * self.terms.shape[1] * np.log(
            self.n
        ) - 2 * self.n * likelihood

    def _coefficients(self, sums: Floats) -> Floats:
        """From each component's sums of the terms, the coefficients of the terms in its log density."""
        width, (i, j) = self.width, self.upper
        sizes = sums[:, :1] + 1e-9
        means = sums[:, 1 : width + 1] / sizes
        scatters = np.empty((len(sums), width, width))
        scatters[:, i, j] = scatters[:, j, i] = sums[:, width + 1 :] - sizes * means[:, i] * means[:, j]
        # Each component borrows a few rows' worth of the pooled covariance, so that none can collapse.
        pooled = scatters.sum(axis=0) / self.n + 1e-6 * np.eye(width)
        covariances = (scatters + width * pooled) / (sizes + width)[:, None] + self.rounding
        precisions = np.linalg.inv(covariances)
        linear = np.einsum("kij,kj->ki", precisions, means)
        spread = np.linalg.slogdet(covariances)[1] + (precisions * self.rounding).sum(axis=(1, 2))
        constant = np.log(sizes[:, 0]) - (spread + (linear * means).sum(axis=1)) / 2
        return np.column_stack((constant, linear, -precisions[:, i, j] * np.where(i == j, 0.5, 1)))
