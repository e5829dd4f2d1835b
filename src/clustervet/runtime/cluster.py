"""Run tasks on a Dask cluster, within `joblib.parallel_config(backend="dask")`."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

_BATCH = 64  # blocks of a few milliseconds would cost the scheduler more than the workers


def active_client() -> Any:
    """The client of joblib's Dask backend, if that is the one in use."""
    if "distributed" not in sys.modules:
        return None
    from joblib.parallel import get_active_backend

    return getattr(get_active_backend()[0], "client", None)


def on_cluster[Task, T](client: Any, function: Callable[[Task], T], tasks: Sequence[Task]) -> Iterator[T]:
    """Yield `function(task)` for each task, in order.

    The function, with the data it holds, travels once, as a task of its own. joblib would scatter it, and
    scattered data are lost with their worker; a task's result is made again.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shipped = client.submit(lambda: function, pure=False)
    window = 4 * max(sum(client.nthreads().values()), 1)
    size = max(1, min(_BATCH, len(tasks) // window))
    pending: deque[Any] = deque()
    for start in range(0, len(tasks), size):
        pending.append(client.submit(_batch(tasks[start : start + size]), shipped, pure=False))
        if len(pending) > window:
            yield from pending.popleft().result()
    while pending:
        yield from pending.popleft().result()


def _batch[Task, T](tasks: Sequence[Task]) -> Callable[[Callable[[Task], T]], list[T]]:
    """A closure, since Dask would take apart tuples that were passed as arguments."""
    return lambda function: [function(task) for task in tasks]
