"""The flags and commands for what the library's messages name in Python."""

from collections.abc import Callable
from functools import wraps
from typing import Any

# Any other name has the flag of that name.
_OTHERWISE = {
    "cv.choose_k": "clustervet choose-k --save-labels",
    "cv.compare": "clustervet compare",
    "cv.Gower": "--column-weights",
    "params": "--param",
    "report.merged.labels": "--save-labels",
}


def as_flag(name: str, value: Any = None) -> str:
    """
    >>> as_flag("skip_lines", [2, 9]), as_flag("k", range(4, 7)), as_flag("unknown_class", "")
    ('--skip-lines 2,9', '--k 4-6', "--unknown-class ''")
    """
    flag = _OTHERWISE.get(name, "--" + name.replace("_", "-"))
    if value is None:
        return flag
    if isinstance(value, range):
        return f"{flag} {value[0]}-{value[-1]}"
    if isinstance(value, dict):
        return " ".join(f"{flag} {key}={_typed(own)}" for key, own in value.items())
    return f"{flag} {_typed(value)}"


def _typed(value: Any) -> str:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return text or repr(text)


def with_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """While `command` runs, the library's messages name flags."""

    @wraps(command)
    def run(**values: Any) -> Any:
        from clustervet.display.spelling import spelling

        with spelling(as_flag):
            return command(**values)

    return run
