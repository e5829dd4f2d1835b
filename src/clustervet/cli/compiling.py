"""The first report on a machine waits for the compiler, which uses one core. A second process uses another."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from clustervet.analyses.separation import separation
from clustervet.clusterers import kmeans
from clustervet.kernels.cache import awaits_compiling
from clustervet.kernels.kmeans import descend
from clustervet.runtime.blocks import thread_count


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Fill the cache with the kernels that a report needs last, while it compiles those that it needs first."""
    if not awaits_compiling(descend) or thread_count() < 2:
        yield
        return
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]  # -P: import nothing from the user's folder
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as helper:
        try:
            yield
        finally:
            helper.kill()


if __name__ == "__main__":
    rows = np.random.default_rng(0).normal(size=(100, 2))
    separation(rows, kmeans(rows, 2, rng=0))
