"""A vote among each row's nearest neighbours."""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import kernel


@kernel
def count_votes(ballots: Ints, distances: Floats, decay: float) -> tuple[Ints, Floats]:
    """Each row's winning code, and its share of the vote. Voters come nearest first, and the nearest breaks a tie.

    A voter's weight falls by e with each `decay` beyond the nearest; if that is 0, with the mean of those lengths.
    """
    n, k = ballots.shape
    winners, shares, totals = np.empty(n, np.intp), np.ones(n), np.zeros(ballots.max() + 1)
    for i in range(n):
        winner, unanimous, beyond, whole = ballots[i, 0], True, 0.0, 0.0
        for j in range(k):
            unanimous &= ballots[i, j] == winner
            beyond += distances[i, j] - distances[i, 0]
        if not unanimous:
            length = decay or max(beyond / k, 1e-300)
            for j in range(k):
                weight = np.exp((distances[i, 0] - distances[i, j]) / length)
                totals[ballots[i, j]] += weight
                whole += weight
            for j in range(k):
                if totals[ballots[i, j]] > totals[winner]:
                    winner = ballots[i, j]
            shares[i] = totals[winner] / whole
            for j in range(k):
                totals[ballots[i, j]] = 0
        winners[i] = winner
    return winners, shares
