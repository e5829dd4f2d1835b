"""Races against peers, printed as a Markdown table."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass
class Race:
    """Two calls that answer the same question. `within` is how closely they must agree, if they can."""

    peer_name: str
    peer: Callable
    ours: Callable
    within: float | None = 1e-9


def best_time(call):
    """The least of as many runs as fit in three seconds, and the answer. Only a run past ten is not repeated."""
    time.sleep(0.3)  # BLAS and OpenMP threads spin for a while after their last work
    times = []
    while sum(times) < 3 or (len(times) < 2 and times[0] < 10):
        start = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - start)
    return min(times), answer


def seconds(value):
    return f"{value:.3g} s" if value >= 1 else f"{value * 1000:.3g} ms"


def run(races, words):
    """`races` maps each name to its target and a function that makes its `Race`. Words pick the names."""
    print("| work | peer | peer's time | ours | ratio | target |\n|---|---|--:|--:|--:|--:|")
    for name, (target, make) in races.items():
        if words and not any(word in name for word in words):
            continue
        race = make()
        (ours, answer), (theirs, expected) = best_time(race.ours), best_time(race.peer)
        if race.within is not None:
            np.testing.assert_allclose(answer, expected, rtol=race.within, err_msg=name)
        ratio = theirs / ours
        goal = "" if target is None else f"{target:.3g}x" + (" (missed)" if ratio < target else "")
        shown = f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2g}"
        print(
            f"| {name} | {race.peer_name} | {seconds(theirs)} | {seconds(ours)} | {shown}x | {goal} |",
            flush=True,
        )
