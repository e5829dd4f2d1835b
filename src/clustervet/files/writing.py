"""Files are written whole or not at all, and never over an input."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from clustervet.errors import InputError

type Inputs = Iterable[str | Path | None]


def check_destination(path: str | Path, inputs: Inputs = ()) -> Path:
    """Check that a file can be written, before the work that fills it, and return its real path.

    Parameters
    ----------
    path : str or Path
    inputs : iterable of paths
        Files that must survive, under whatever name or link. "-" is the file behind standard input, if any.

    Examples
    --------
    >>> check_destination("report.html", inputs=["customers.csv"]).name
    'report.html'
    """
    target = Path(os.path.realpath(Path(path).expanduser()))
    if any(_same_file(target, source) for source in inputs if source is not None):
        raise InputError(f"{path} is an input, which is never overwritten; choose another name")
    with _explained(path):
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device; give the name of a file")
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {target.parent}; create it first")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path} is read-only; choose another name")
        probe = _beside(target)
        probe.touch(exist_ok=False)
        probe.unlink()
    return target


@contextmanager
def whole_file(path: str | Path, inputs: Inputs = ()) -> Iterator[BinaryIO]:
    """A binary stream that becomes the file at `path` only if the block ends without an error."""
    target = check_destination(path, inputs)
    draft = _beside(target)
    try:
        with _explained(path):
            with draft.open("xb") as stream:
                if target.exists():  # first, so that a private file's content is never open to others
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: str | Path, content: str | bytes, inputs: Inputs = ()) -> None:
    """Write text, as UTF-8, or bytes to a file, whole or not at all. See `check_destination` for `inputs`."""
    with whole_file(path, inputs) as stream:
        stream.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)


def _same_file(target: Path, source: str | Path) -> bool:
    with suppress(OSError, ValueError):  # a file that does not exist cannot be lost
        about = os.fstat(sys.stdin.fileno()) if str(source) == "-" else Path(source).expanduser().stat()
        return os.path.samestat(target.stat(), about)
    return False


def _beside(target: Path) -> Path:
    """In the same folder, since only there is a rename all or nothing."""
    return target.with_name(f".clustervet-{secrets.token_hex(8)}.tmp")


@contextmanager
def _explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror or error}); choose another place") from None
