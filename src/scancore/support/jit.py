"""How every CPU routine is compiled: without the GIL, and cached on disk."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from scancore.support.numba_internals import WITHOUT_REFERENCE_COUNTS, cache_by_digest, settings

# numba's type hints know only part of these, and numpy's do not let its integers stand for int.
_njit: Any = numba.njit
int64: Any = np.int64


def jit(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. Threads come from `support.parallel`, not from prange."""
    compiled = _njit(nogil=True, error_model="numpy")(function)
    if not settings.DISABLE_JIT:
        cache_by_digest(compiled, function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile a helper into its callers. It may not allocate, which spares them reference counting."""
    options = {"forceinline": True, "no_cpython_wrapper": True, **WITHOUT_REFERENCE_COUNTS}
    return _njit(error_model="numpy", **options)(function)
