"""Seeds, counts and stray keywords."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from clustervet.errors import InputError

_DONE_BY_HAND = {
    "scale": "Scale them first, as in (X - X.mean(axis=0)) / X.std(axis=0)",
    "missing": "Fill the missing cells, or drop their rows, first",
}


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


def refuse_preparation(unused: Iterable[str]) -> None:
    """Of keywords that no clusterer takes, those that prepare a table elsewhere get a cure of their own."""
    for name in unused:
        if name in _DONE_BY_HAND:
            raise InputError(
                f"{name} is an argument of cv.vet and cv.recheck only; here the columns are used as given. "
                f"{_DONE_BY_HAND[name]}; or use cv.vet, which also finds clusters if it is given no labels."
            )
