"""Results go to standard output, and all else to standard error."""

import errno
import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from clustervet.display import as_text, plain
from clustervet.display.render import Tabular, to_terminal
from clustervet.errors import InputError

_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second


def print_sections(sections: Iterable[str | Tabular]) -> None:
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
    except OSError as error:
        abandon(stream, error)


def abandon(stream: TextIO, error: OSError) -> None:
    """Give up a stream that cannot be written. Only results that are lost are an error."""
    with Path(os.devnull).open("w") as void:
        os.dup2(void.fileno(), stream.fileno())  # or Python complains as it exits
    if stream is sys.stdout and error.errno not in _CLOSED_PIPE:
        raise InputError(f"cannot write to standard output ({error.strerror}); send it to another place")
