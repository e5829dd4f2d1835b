"""Results go to standard output, and all else to standard error."""

import json
import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from clustervet.display import Table, as_text, plain
from clustervet.display.render import to_terminal


def print_sections(sections: Iterable[str | Table]) -> None:
    write(to_terminal(sections), sys.stdout)


def print_json(document: Any) -> None:
    write(json.dumps(plain(document), indent=1, allow_nan=False), sys.stdout)


def warn(message: str) -> None:
    """One line on standard error."""
    write(as_text(message), sys.stderr)


def write(text: str, stream: TextIO) -> None:
    """A reader that has seen enough, such as `head`, is no error."""
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python complains as it exits
