"""Keep BLAS and OpenMP to one thread each while our own workers fill the cores."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any

_lock, _limit, _holders = threading.Lock(), ExitStack(), [0]


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first to enter sets it and the last to leave restores it.

    scikit-learn sets and restores it too. From several threads, outside this, that leaves it at 1 for good.
    """
    with _lock:
        if not _holders[0]:
            _limit.enter_context(_pools(len(sys.modules)).limit(limits=1, user_api="blas"))
        _holders[0] += 1
    try:
        yield
    finally:
        with _lock:
            _holders[0] -= 1
            if not _holders[0]:
                _limit.close()


@contextmanager
def single_openmp_thread() -> Iterator[None]:
    """This limit is the calling thread's own."""
    with _pools(len(sys.modules)).select(user_api="openmp").limit(limits=1):
        yield


@lru_cache(maxsize=1)
def _pools(modules: int) -> Any:
    """Finding the libraries takes milliseconds, so it is done again only once more `modules` are loaded."""
    import scipy.linalg  # noqa: F401  # SciPy has its own BLAS, which a worker might be the first to load
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
