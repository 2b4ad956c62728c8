"""How every CPU routine is compiled: without the GIL, and cached on disk."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from scancore.support.compile_cache import follow_source_digest

# numba's type hints know only part of these, and numpy's do not let its integers stand for int.
_njit: Any = numba.njit
settings: Any = numba.config
int64: Any = np.int64


def jit(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. Threads come from `support.parallel`, not from prange."""
    compiled = _njit(nogil=True, error_model="numpy")(function)
    if not settings.DISABLE_JIT:
        with suppress(RuntimeError):  # no folder is writable: compile on every run
            compiled._cache = _DigestCache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile a helper into its callers. It may not allocate, which spares them reference counting."""
    return _njit(error_model="numpy", forceinline=True, _nrt=False, no_cpython_wrapper=True)(function)


class _DigestCache(FunctionCache):
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Not numba's hash of the bytecode, which a docstring changes.
        return signature, codegen.magic_tuple(), settings.BOUNDSCHECK

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method first imports its whole library and scipy, half a second that loading can spare.
        rtsys.initialize(context)
        # Only now, so that a run parses the sources of just the functions that it calls.
        follow_source_digest(self, self._py_func.__qualname__, Path(self._py_func.__code__.co_filename))
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
        if found is None:
            _announce_compiling()
        return found


@cache
def _announce_compiling() -> None:
    logging.getLogger("scancore").info("scancore: compiling for this machine; later runs skip this")
