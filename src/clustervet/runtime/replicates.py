"""Repeat random work through joblib, one seed each, so that results do not depend on the workers."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from clustervet.arrays import Seed
from clustervet.runtime.blocks import anywhere, slices, stay_serial, thread_count
from clustervet.runtime.cluster import active_client
from clustervet.runtime.libraries import single_blas_thread, single_openmp_thread
from clustervet.runtime.progress import track

_BATCHES = 64  # joblib costs a millisecond a task, which is more than many replicates do
_QUICK_SECONDS = 0.001


@dataclass(frozen=True)
class Failure:
    """A replicate or candidate that raised. One failure never ends a sweep."""

    reason: str


def replicates[T](
    function: Callable[[np.random.Generator], T], count: int, rng: Seed, description: str = "Resampling"
) -> list[T | Failure]:
    """Call `function` `count` times, each time with a generator of its own."""
    seeds = np.random.SeedSequence(np.random.default_rng(rng).integers(2**63, size=2)).spawn(count)
    return attempts(lambda seed: function(np.random.default_rng(seed)), seeds, description)


def attempts[Task, T](
    function: Callable[[Task], T], tasks: Sequence[Task], description: str
) -> list[T | Failure]:
    """`function(task)` for each task: on threads, or on the backend that `joblib.parallel_config` names."""
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    batches = [tasks[part] for part in slices(len(tasks), -(-len(tasks) // _BATCHES))]
    if active_client() is not None:
        return list(chain.from_iterable(anywhere(partial(_attempt, function), batches, description)))
    with single_blas_thread():
        # Quick tasks are mostly Python, and threads would only fight over the GIL. The first batch tells.
        start = time.perf_counter()
        first = _attempt(function, batches.pop(0)) if len(batches) >= _BATCHES // 2 else []
        quick = time.perf_counter() - start < _QUICK_SECONDS * len(first)
        # The old "multiprocessing" backend can neither stream results nor send closures.
        backend = None if get_active_backend()[0].supports_return_generator else "threading"
        parallel = Parallel(1 if quick else thread_count(), backend, prefer="threads", return_as="generator")
        results = parallel(delayed(_attempt)(function, batch) for batch in batches)
        return [*first, *chain.from_iterable(track(results, len(batches), description))]


def _attempt[Task, T](function: Callable[[Task], T], tasks: Sequence[Task]) -> list[T | Failure]:
    results: list[T | Failure] = []
    with stay_serial(), single_openmp_thread():
        for task in tasks:
            try:
                results.append(function(task))
            except Exception as error:
                results.append(Failure(f"{type(error).__name__}: {error}"))
    return results
