"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import gc
import io
import sys
from collections.abc import Sequence

from clustervet.errors import InputError

BAD_INPUT, UNMET, INTERRUPTED = 2, 3, 130
_OBJECTS_A_COLLECTION = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a label that the terminal cannot encode is no error
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments) or ["--help"])
    except KeyboardInterrupt:
        return INTERRUPTED
    except InputError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("there is not enough memory for this table; use fewer rows or columns")


def program() -> int:
    """`main`, for a process that does nothing else. Importing and compiling make millions of objects that last."""
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    try:
        return main()
    finally:
        gc.freeze()  # or Python would look through them all again as it exits


def _run(arguments: list[str]) -> int:
    from typer import TyperException

    from clustervet.cli.app import app

    try:
        return int(app(arguments, "clustervet", standalone_mode=False) or 0)
    except OSError as error:
        from clustervet.cli.output import abandon

        if not {"-h", "--help", "--version"} & set(arguments):  # Typer prints only these itself
            raise
        abandon(sys.stdout, error)
        return 0
    except TyperException as error:
        raise InputError(f"{error.format_message()} (--help lists the commands and options)") from None


def _refuse(message: str) -> int:
    from clustervet.cli.output import warn

    warn(f"clustervet: {message}")
    return BAD_INPUT
