"""From the text of an option to its value."""

import ast
import re
from collections.abc import Sequence
from typing import Any

from clustervet.errors import InputError


def parameters_of(algorithm: str | None, texts: Sequence[str] | None) -> dict[str, Any]:
    """The values of `--param`, checked against the algorithm. Several values of one become a list."""
    from clustervet.clusterers import as_clusterer

    given = assignments(texts, "--param")
    if given and not algorithm:
        raise InputError("--param needs --algorithm, whose parameter it sets")
    if algorithm:
        as_clusterer(
            algorithm, **{name: v[0] if isinstance(v, tuple) and v else v for name, v in given.items()}
        )
    return {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}


def clusterer_of(algorithm: str | None, texts: Sequence[str] | None) -> tuple[str, dict[str, Any]] | None:
    parameters = parameters_of(algorithm, texts)
    if any(isinstance(value, list) for value in parameters.values()):
        raise InputError("--param takes one value here; the command choose-k tries several")
    return (algorithm, parameters) if algorithm else None


def whole_numbers(text: str) -> int | list[int]:
    """From text such as 2-4,8; or one number."""
    spans = [re.fullmatch(r"(\d{1,5})(?:\s*(?:-|\.\.|:)\s*(\d{1,5}))?", part) for part in split([text])]
    numbers = {k for span in spans if span for k in range(int(span[1]), int(span[2] or span[1]) + 1)}
    if not (all(spans) and numbers):
        raise InputError(f"--k takes numbers of clusters such as 2-10 or 2,4,8; got {text!r}")
    return sorted(numbers) if len(numbers) > 1 else numbers.pop()


def bounds_of(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, split([text]))
    except ValueError:
        raise InputError(f"--bounds takes two numbers, such as 0,1; got {text!r}") from None
    return low, high


def split(values: Sequence[str] | None) -> list[str]:
    """A repeated option's values, also parted at commas."""
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def assignments(texts: Sequence[str] | None, flag: str) -> dict[str, Any]:
    """NAME=VALUE, where a value is a number, a list of them, or else text."""
    values = {}
    for text in texts or ():
        name, equals, value = (part.strip() for part in text.rpartition("="))
        if not (name and equals):
            raise InputError(f"{flag} takes NAME=VALUE; got {text!r}")
        try:
            values[name] = ast.literal_eval(value)
        except ValueError, SyntaxError:
            values[name] = value
    return values
