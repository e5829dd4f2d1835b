"""A progress bar for long work, shown on a terminal or in a notebook and nowhere else."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator

_QUIET_SECONDS = 1.0


def track[T](steps: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Pass `steps` through, with a bar once they have taken more than a moment."""
    steps, start = iter(steps), time.monotonic()
    for done, step in enumerate(steps, 1):
        yield step
        if time.monotonic() - start > _QUIET_SECONDS and _watched():
            from tqdm import tqdm

            yield from tqdm(steps, description, total, initial=done, leave=False)


def _watched() -> bool:
    on_screen = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return on_screen and threading.current_thread() is threading.main_thread()
