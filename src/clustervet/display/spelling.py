"""A message names an argument as its reader would type it: in Python, unless a program in front says otherwise."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

type Spelling = Callable[[str, Any], str]


def _in_python(name: str, value: Any) -> str:
    if value is None:
        return f"`{name}`" if name.isidentifier() else name
    if isinstance(value, dict):  # further keywords
        return ", ".join(_in_python(*item) for item in value.items())
    return f"{name}={value if isinstance(value, range) else json.dumps(value, default=int)}"


_SPELLING: ContextVar[Spelling] = ContextVar("spelling", default=_in_python)


def spelled(name: str, value: Any = None) -> str:
    """An argument, with or without a value, or a dotted name such as "cv.compare", for a message.

    Call it as the message is made, and not on import. Only these words change with the reader, never users' text.

    >>> print(spelled("missing", "fill"), spelled("skip_lines", [4]), spelled("exclude"))
    missing="fill" skip_lines=[4] `exclude`
    """
    return _SPELLING.get()(name, value)


@contextmanager
def spelling(spell: Spelling) -> Iterator[None]:
    """Let `spell(name, value)` answer for `spelled`, in this thread."""
    token = _SPELLING.set(spell)
    try:
        yield
    finally:
        _SPELLING.reset(token)
