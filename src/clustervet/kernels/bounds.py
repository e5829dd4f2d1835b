"""Lower bounds on a row's mean distance to each cluster."""

import math

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import kernel

# The columns of a cluster's moments. With y a member less the centre: E|y|^2, max |y|, Var |y|^2; the greatest
# variance that its axes leave; and the lengths of its centre, of its axes together, and of E[y |y|^2].
MEAN_SQUARE, RADIUS, WOBBLE, REST, CENTRE, AXES, SKEW = range(7)


@kernel
def shrink(
    table: Floats, rows: Ints, anchor: Floats, offset: Floats, scales: Floats, out: Floats, squares: Floats
) -> None:
    """Rows less `anchor + offset`: times their `scales` into `out`, and their squared lengths into `squares`."""
    for i in range(len(rows)):
        row, shrunk, scale, total = table[rows[i]], out[i], scales[i], 0.0
        for c in range(len(row)):
            gap = (row[c] - anchor[c]) - offset[c]
            shrunk[c] = gap * scale
            total += gap * gap
        squares[i] = total


@kernel
def bound_means(
    products: Floats,
    squares: Floats,
    codes: Ints,
    at_centres: Floats,
    moments: Floats,
    slack: float,
    out: Floats,
) -> Ints:
    """Each row's likeliest other cluster; and in `out`, bounds for the rest: infinite where they cannot be nearer.

    `products[row, cluster]` are those with the cluster's centre, with E[y |y|^2] and with its axes, each right to
    within `slack` times the two lengths. `at_centres` are those of the centre itself.

    The squared distance Z to a member has a known mean, a bounded variance and a floor. Of all such distributions,
    the one on two points, the floor and one other, has the least mean root (Gauss-Radau).
    """
    n, k, count = products.shape
    likeliest = np.zeros(n, np.intp)
    for i in range(n):
        length, least = math.sqrt(squares[i]), np.inf
        for c in range(k):
            out[i, c] = squares[i] - 2 * products[i, c, 0] + at_centres[c, 0]
            highest = out[i, c] + slack * (length + moments[c, CENTRE]) ** 2 + moments[c, MEAN_SQUARE]
            if c != codes[i] and highest < least:
                least, likeliest[i] = highest, c
        for c in range(k):
            reach = length + moments[c, CENTRE]
            error = slack * reach
            low, high = max(out[i, c] - error * reach, 0.0), out[i, c] + error * reach
            out[i, c] = np.inf
            if c == codes[i] or c == likeliest[i] or low >= least:
                continue
            along = 0.0
            for axis in range(2, count):
                along += (products[i, c, axis] - at_centres[c, axis]) ** 2
            along = math.sqrt(along) + error * moments[c, AXES]
            skewed = at_centres[c, 1] - products[i, c, 1] + error * moments[c, SKEW]
            variance = max(4 * (along * along + high * moments[c, REST] + skewed) + moments[c, WOBBLE], 0.0)
            bound = math.sqrt(low)
            mean, floor = low + moments[c, MEAN_SQUARE], max(bound - moments[c, RADIUS], 0.0)
            above = mean - floor * floor
            if above > 1e-6 * mean:
                at_floor = variance / (variance + above * above)
                bound = max(bound, at_floor * floor + (1 - at_floor) * math.sqrt(mean + variance / above))
            if bound * bound < least:
                out[i, c] = bound * (1 - 1e-9)
    return likeliest
