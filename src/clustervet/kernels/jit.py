"""How every kernel is compiled.

Kernels release the GIL and run on our own thread pool: Numba's `parallel=True` kills forked children and
delays Ctrl-C. Numba's cache notices changes only in a kernel's own file, so delete `__pycache__` after
editing a kernel that another file calls.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile `function` on first use. Sums may be reordered, so that they vectorise."""
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # no writable folder: compile in each process instead
        compiled.enable_caching()
    return cast(F, compiled)


def inner(function: F) -> F:
    """Compile a function that only kernels call, inlined into each. It may allocate nothing.

    Numba then need not count references to its arrays, which can cost more than its work.
    """
    return cast(F, register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function))
