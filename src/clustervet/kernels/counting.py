"""Counts of label pairs, and what chance would make of them."""

import math

from clustervet.arrays import Array, Floats, Ints
from clustervet.kernels.jit import kernel


@kernel
def count_pairs(rows: Ints, first_row: int, cols: Ints, first_col: int, table: Array) -> None:
    """Add one to `table` for each pair of slots."""
    for i in range(len(rows)):
        table[rows[i] - first_row, cols[i] - first_col] += 1


@kernel
def expected_information(a: float, sizes: Floats, repeats: Ints, n: float) -> float:
    """The expected sum of m log(n m / (a b)) over groups of each size b, for their random overlap m with a.

    The overlap is hypergeometric. Its terms follow by ratios outwards from the mode until they vanish, and
    dividing by their sum replaces the factorials, which would lose digits.
    """
    total = 0.0
    for group, b in enumerate(sizes):
        mode, chances, terms = math.floor((a + 1) * (b + 1) / (n + 2)), 0.0, 0.0
        for step in (1, -1):
            m, chance = float(mode), 1.0
            while chance > 1e-18:
                if step == 1 or m != mode:
                    chances += chance
                    terms += chance * m * math.log(n * max(m, 1) / (a * b))
                if step == 1:
                    chance *= (a - m) * (b - m) / ((m + 1) * (n - a - b + m + 1))
                else:
                    chance *= m * (n - a - b + m) / ((a - m + 1) * (b - m + 1))
                m += step
        total += repeats[group] * terms / chances
    return total
