"""How every kernel is compiled.

Kernels release the GIL and run on our own thread pool: Numba's `parallel=True` kills forked children and
delays Ctrl-C.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, cast

import numba
from numba.extending import register_jitable

from clustervet.errors import InputError
from clustervet.kernels.cache import KernelCache

_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` on first use. Sums may be reordered, so that they vectorise."""
    if numba.config.DISABLE_JIT:
        return cast(F, _refuse)
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # no writable folder: compile in each process instead
        compiled._cache = KernelCache(function)
    return cast(F, compiled)


def inner[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only kernels call, inlined into each. It may allocate nothing.

    Numba then need not count references to its arrays, which can cost more than its work.
    """
    return cast(F, register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function))


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise InputError(
        "NUMBA_DISABLE_JIT is set, and clustervet's kernels use vector instructions that only run compiled. "
        "Unset it, or set it to 0."
    )
