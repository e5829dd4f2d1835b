"""Numba's cache of machine code, made safe across upgrades and against damage."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba watches only a kernel's own file, and would keep old code that it inlined from another."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # The stamp is in the files' names, since Numba writes the index before the code: a write that fails
        # between the two would leave a fresh index pointing at old code.
        self._cache_file = IndexDataCacheFile(self._cache_path, f"{self._impl.filename_base}.{_stamp()}", "")

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced
            super().save_overload(sig, data)
            for file in Path(self._cache_path).glob(f"{self._impl.filename_base}.*"):
                if _stamp() not in file.name:
                    file.unlink()


@cache
def _stamp() -> str:
    """A digest of all the kernels' source."""
    sources = sorted((file for file in files(__package__).iterdir() if file.name.endswith(".py")), key=str)
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()[:12]
