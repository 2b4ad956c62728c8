"""How every CPU routine is compiled: without the GIL, and cached on disk."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# numba's type hints know only part of these, and numpy's do not let its integers stand for int.
_njit: Any = numba.njit
settings: Any = numba.config
int64: Any = np.int64


def jit(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. Threads come from `support.parallel`, not from prange."""
    compiled = _njit(nogil=True, error_model="numpy")(function)
    if not settings.DISABLE_JIT:
        with suppress(RuntimeError):  # no folder is writable: compile on every run
            compiled._cache = _ImportAwareCache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile a helper into its callers. It may not allocate, which spares them reference counting."""
    return _njit(error_model="numpy", forceinline=True, _nrt=False, no_cpython_wrapper=True)(function)


class _ImportAwareCache(FunctionCache):
    """numba watches only a function's own file, so an edited helper would leave stale code behind."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        stamps = _source_stamps(self._py_func.__module__)
        return super()._index_key(signature, codegen), settings.BOUNDSCHECK, stamps

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method first imports its whole library and scipy, half a second that loading can spare.
        rtsys.initialize(context)
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
        if found is None:
            _announce_compiling()
        return found


@cache
def _announce_compiling() -> None:
    logging.getLogger("scancore").info("scancore: compiling for this machine; later runs skip this")


@cache
def _source_stamps(root: str) -> tuple[tuple[str, int], ...]:
    """Modification times of a module and of the scancore modules that it takes functions from."""
    found, pending = {root}, [root]
    while pending:
        for value in list(vars(sys.modules[pending.pop()]).values()):
            module = getattr(value, "__module__", None) if callable(value) else None
            if module and module.startswith("scancore.") and module not in found:
                found.add(module)
                pending.append(module)
    return tuple((name, Path(str(sys.modules[name].__file__)).stat().st_mtime_ns) for name in sorted(found))
