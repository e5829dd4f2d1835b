"""Keep BLAS and OpenMP to one thread each while our own workers fill the cores."""

import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from typing import Any

_lock, _limit, _holders = threading.Lock(), ExitStack(), [0]
_modules = [0]  # how many were loaded when the libraries were last looked for


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first to enter sets it and the last to leave restores it.

    scikit-learn sets and restores it too. From several threads, outside this, that leaves it at 1 for good.
    """
    keeper = _keeper(os.getpid())
    with _lock:
        if not _holders[0]:
            blas = _current_pools().select(user_api="blas")
            keeper.submit(lambda: _limit.enter_context(blas.limit(limits=1))).result()
        _holders[0] += 1
    try:
        yield
    finally:
        with _lock:
            _holders[0] -= 1
            if not _holders[0]:
                keeper.submit(_limit.close).result()


@cache
def _keeper(process: int) -> ThreadPoolExecutor:
    """threadpoolctl lets only the thread that set a limit lift it, so one thread does both for all callers."""
    return ThreadPoolExecutor(1, "clustervet-limits")


@contextmanager
def single_openmp_thread() -> Iterator[None]:
    """This limit is the calling thread's own."""
    with _lock:
        pools = _current_pools()
    with pools.select(user_api="openmp").limit(limits=1):
        yield


def _current_pools() -> Any:
    """No search is made while workers run: if one of them imports a compiled module meanwhile, both wait for ever."""
    if not _holders[0]:
        _modules[0] = len(sys.modules)
    return _pools(_modules[0])


@lru_cache(maxsize=1)
def _pools(modules: int) -> Any:
    """Finding the libraries takes milliseconds, so it is done again only once more `modules` are loaded."""
    import scipy.linalg  # noqa: F401  # SciPy has its own BLAS, which a worker might be the first to load
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
