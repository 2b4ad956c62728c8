"""Every use of numba's private parts. pyproject.toml caps its version, and tests/test_internals.py checks.

Left to itself, numba's cache watches the bytes of a function's own file. It would recompile after a new
comment, and keep old code after an edit to a helper in another file. It has no public way to follow the
source digest instead.
"""

import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import config, njit
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler_lock import global_compiler_lock
from numba.core.imputils import impl_ret_borrowed
from numba.core.runtime import rtsys

from scancore.support import IMPORTED_AT
from scancore.support.progress import announce_compiling
from scancore.support.source_digest import digest_of, imported_files, source_digest

settings: Any = config  # numba's type hints know only part of it
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}

# A child that was forked while another thread compiled would wait for that thread for ever.
_unlock = global_compiler_lock.release
os.register_at_fork(before=global_compiler_lock.acquire, after_in_parent=_unlock, after_in_child=_unlock)


def jit(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. Threads come from `support.parallel`, not from prange."""
    routine: Any = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable: compile on every run
        routine._cache = _DigestCache(function)
    return routine


def inline(function: Callable[..., Any]) -> Any:
    """Compile a helper into its callers. It may not allocate, which spares them reference counting."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return njit(**options)(function)


def follow_source_digest(numba_cache: Any, name: str, *files: Path) -> None:
    """File the code under `name`, which unlike numba's own holds no line number. It depends on `files`."""
    numba_cache._cache_file = _OptionalCacheFile(
        cache_path=numba_cache.cache_path,
        filename_base=f"{files[0].stem}.{name}.{sys.implementation.cache_tag}",
        source_stamp=_digest(files),
    )
    if _digest(files) is None:
        numba_cache.disable()


def return_argument(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The code of an intrinsic that returns its array as it is."""
    return impl_ret_borrowed(context, builder, signature.return_type, values[0])


class _OptionalCacheFile(IndexDataCacheFile):
    """If it is damaged, or the disk is full, the code is compiled and the run goes on."""

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling can raise anything
            checksum, content = super().load(key)
            if zlib.crc32(content) == checksum:
                return pickle.loads(content)
        return None

    def save(self, key: Any, data: Any) -> None:
        content = self._dump(data)
        try:
            super().save(key, (zlib.crc32(content), content))
        except OSError:
            with suppress(OSError):  # the index is written first, and would vouch for older code
                Path(self._index_path).unlink()

    def _load_index(self) -> Any:
        with suppress(Exception):  # a stale index may also name types that are gone
            return dict(super()._load_index())
        return {}


class _DigestCache(FunctionCache):
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Not numba's hash of the bytecode, which a docstring changes.
        return signature, codegen.magic_tuple(), settings.BOUNDSCHECK

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # it first tries the folder with a file of its own
            super().save_overload(signature, compiled)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method first imports its whole library and scipy, half a second that loading can spare.
        rtsys.initialize(context)
        self._choose_file(signature, context)
        found = self._load_overload(signature, context)
        if found is None:
            announce_compiling("machine")
        return found

    def _choose_file(self, signature: Any, context: Any) -> None:
        # Only on first use, so that a run parses the sources of just the functions that it calls.
        # An index for each key: processes that add different keys to one index can swap their code.
        key = digest_of([repr(self._index_key(signature, context.codegen())).encode()])
        follow_source_digest(
            self, f"{self._py_func.__qualname__}.{key}", Path(self._py_func.__code__.co_filename)
        )


@cache
def _digest(files: tuple[Path, ...]) -> str | None:
    """None once a file has been edited under this process, which may have imported its old code."""
    sources = imported_files(files)
    digest = source_digest(sources)
    return digest if all(source.stat().st_ctime < IMPORTED_AT for source in sources) else None
