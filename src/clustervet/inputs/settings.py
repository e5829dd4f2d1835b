"""Seeds and counts."""

from numbers import Integral
from typing import Any

import numpy as np

from clustervet.errors import InputError


def as_generator(rng: Any) -> np.random.Generator:
    """A generator that can spawn others, from whatever SciPy takes as `rng`."""
    if isinstance(rng, np.random.RandomState):
        rng = rng.randint(2**31, size=4)
    try:
        return np.random.default_rng(rng)
    except TypeError, ValueError:
        raise InputError(
            f"rng must be a whole number of 0 or more, a Generator or None; got {rng!r}."
        ) from None


def check_count(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more; got {value!r}.")
    return int(value)
