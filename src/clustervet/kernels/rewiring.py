"""Random graphs of given degrees."""

import numpy as np

from clustervet.arrays import Ints
from clustervet.kernels.jit import inner, kernel


@inner
def _are_joined(starts: Ints, ends: Ints, a: int, b: int) -> bool:
    if starts[a + 1] - starts[a] > starts[b + 1] - starts[b]:
        a, b = b, a
    found = False
    for at in range(np.uint64(starts[a]), np.uint64(starts[a + 1])):  # no early exit, so that it vectorises
        found |= ends[at] == b
    return found


@kernel
def swap_ends(starts: Ints, ends: Ints, mirrors: Ints, picks: Ints) -> None:
    """Turn each picked pair of edges a-b and c-d into a-d and c-b, unless that makes a loop or a double edge.

    `starts` and `ends` are a symmetric CSR matrix, and `mirrors` holds the place of each entry's transpose.
    """
    for pick in range(len(picks)):
        ab, cd = picks[pick, 0], picks[pick, 1]
        ba, dc = mirrors[ab], mirrors[cd]
        a, b, c, d = ends[ba], ends[ab], ends[dc], ends[cd]
        if a == d or c == b or _are_joined(starts, ends, a, d) or _are_joined(starts, ends, c, b):
            continue
        ends[ab], ends[dc], ends[cd], ends[ba] = d, a, b, c
        mirrors[ab], mirrors[dc], mirrors[cd], mirrors[ba] = dc, ab, ba, cd
