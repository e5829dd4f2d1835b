"""Run the blocks of one computation on a thread pool, and hand back their results in order.

Callers cut their work without regard to the number of threads and merge in block order, so results are the
same on any machine size. A block takes about 100 ms at most, so Ctrl-C stops the work promptly.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial

from clustervet.runtime.cluster import active_client, on_cluster
from clustervet.runtime.progress import track

_thread = threading.local()


def thread_count() -> int:
    """The usable cores, within joblib's `n_jobs` and `OMP_NUM_THREADS`, which joblib and Dask set in workers."""
    from joblib.parallel import get_active_backend

    if getattr(_thread, "serial", False):
        return 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    cores = min(_cores(), int(limit)) if limit.isdecimal() and int(limit) else _cores()
    jobs = get_active_backend(prefer=None, require=None)[1] or -1  # under a preference, joblib would say 1
    return max(1, min(cores, jobs if jobs > 0 else _cores() + 1 + jobs))


@contextmanager
def stay_serial() -> Iterator[None]:
    """Within this, the thread is one of many workers, and its work does not fan out again."""
    before, _thread.serial = getattr(_thread, "serial", False), True
    try:
        yield
    finally:
        _thread.serial = before


def in_order[Task, T](function: Callable[[Task], T], tasks: Sequence[Task], description: str) -> Iterator[T]:
    """Yield `function(task)` for each task. `function` must change nothing but its own result."""
    if len(tasks) < 2:
        return map(function, tasks)
    threads = thread_count()
    results = _pooled(function, tasks, threads) if threads > 1 else map(function, tasks)
    return track(results, len(tasks), description)


def anywhere[Task, T](function: Callable[[Task], T], tasks: Sequence[Task], description: str) -> Iterator[T]:
    """`in_order`, for work heavy enough to send to a Dask cluster if one is in use."""
    client = active_client() if len(tasks) > 1 and not getattr(_thread, "serial", False) else None
    if client is None:
        return in_order(function, tasks, description)
    return track(on_cluster(client, partial(_serially, function), tasks), len(tasks), description)


def slices(stop: int, step: int, start: int = 0) -> list[slice]:
    """Cut `range(start, stop)` into near-equal slices of at most `step`."""
    size, count = stop - start, -((start - stop) // max(step, 1))
    return [slice(start + size * i // count, start + size * (i + 1) // count) for i in range(count)]


def _serially[Task, T](function: Callable[[Task], T], task: Task) -> T:
    with stay_serial():
        return function(task)


def _pooled[Task, T](function: Callable[[Task], T], tasks: Sequence[Task], threads: int) -> Iterator[T]:
    pool = _pool(os.getpid(), threads)
    pending: deque[Future[T]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > 2 * threads:  # bounds the memory held by finished blocks
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """One pool for all callers in a process. A forked child inherits no threads, so it gets its own."""
    return ThreadPoolExecutor(threads, "clustervet", initializer=lambda: setattr(_thread, "serial", True))


@cache
def _cores() -> int:
    from joblib import cpu_count  # heeds affinity and container quotas

    return int(cpu_count())
