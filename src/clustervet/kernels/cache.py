"""Numba's cache of machine code, made safe across upgrades and against damage."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba watches only a kernel's own file, and would keep old code that it inlined from another."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        self._turn_to(sig, target_context.codegen())
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        self._turn_to(sig, data.codegen)
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced
            super().save_overload(sig, data)
            for file in self.files():
                if _stamp() not in file.name:
                    file.unlink()

    def files(self) -> list[Path]:
        return list(Path(self._cache_path).glob(f"{self._impl.filename_base}.*"))

    def _turn_to(self, sig: Any, codegen: Any) -> None:
        """Each version of a kernel has files of its own, since Numba writes an index and then its code.

        In a shared index, a write that failed between the two, or a second process, could leave an entry that
        points at other code.
        """
        version = hashlib.sha256(repr(self._index_key(sig, codegen)).encode()).hexdigest()[:12]
        name = f"{self._impl.filename_base}.{_stamp()}.{version}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, "")


def awaits_compiling(kernel: Any) -> bool:
    """Whether a kernel has a cache, and none of today's code in it."""
    kept = getattr(kernel, "_cache", None)
    return isinstance(kept, KernelCache) and not any(_stamp() in file.name for file in kept.files())


@cache
def _stamp() -> str:
    """A digest of all the kernels' source."""
    sources = sorted((file for file in files(__package__).iterdir() if file.name.endswith(".py")), key=str)
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()[:12]
