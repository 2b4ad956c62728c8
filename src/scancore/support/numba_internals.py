"""Every use of numba's private parts. pyproject.toml caps its version, and tests/test_internals.py checks.

Left to itself, numba's cache watches the bytes of a function's own file. It would recompile after a new
comment, and keep old code after an edit to a helper in another file. It has no public way to follow the
source digest instead.

numba also optimises every helper and makes machine code of it, only to do both again in each caller. Here
that is done once, for the routine that Python calls. Nor has it a public way to run one uncompiled.
"""

import atexit
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from numba import config, types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.imputils import impl_ret_borrowed
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from scancore.support import IMPORTED_AT
from scancore.support.interpreter import Interpreted
from scancore.support.progress import announce_compiling, may_interpret
from scancore.support.source_digest import digest_of, imported_files, source_digest

settings: Any = config  # numba's type hints know only part of it
_PATIENCE = 4  # times its allowance that a routine is interpreted, over all commands
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled_routine(function: Callable[..., Any]) -> Any:
    return function if settings.DISABLE_JIT else _Routine(function)


def compiled_helper(function: Callable[..., Any]) -> Any:
    """Counting references would slow the inner loops, so `_nrt` is off."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False, **_OPTIONS}
    return function if settings.DISABLE_JIT else _Helper(function, {}, options, _HelperCompiler)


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


class _RoutineLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole module include these."""
        module.data_layout = self._codegen._data_layout


class _HelperLibrary(_RoutineLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _RoutineCompiler(Compiler):
    library = _RoutineLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        self.state.flags.no_compile = self.library is _HelperLibrary
        return super().compile_extra(function)


class _HelperCompiler(_RoutineCompiler):
    library = _HelperLibrary


class _Routine(CPUDispatcher):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, {}, {"nogil": True, **_OPTIONS}, _RoutineCompiler)
        self._interpreted, self._turn = Interpreted(function), Lock()
        self._is_due: bool | None = None  # to be compiled
        with suppress(RuntimeError):  # no folder is writable: compile on every run
            self._cache = _DigestCache(function)

    def _compile_for_args(self, *arguments: Any) -> Any:
        """numba calls this where it has no code for the arguments' types, and then calls the result."""
        return self._run_without_code if may_interpret.is_set() else self._compiled_for(arguments)

    def _compiled_for(self, arguments: tuple) -> Any:
        return super()._compile_for_args(*arguments)  # type: ignore[misc]

    def _run_without_code(self, *arguments: Any) -> Any:
        # One at a time, and never after it was compiled, since an interpreted routine has no atomic steps.
        with self._turn:
            if not self._interpreted.suits(arguments):
                self._is_due = True
            elif self._is_due is None:
                key = tuple(map(self.typeof_pyval, arguments)), self.targetctx, self._interpreted
                self._is_due = isinstance(self._cache, _DigestCache) and self._cache.is_due(*key)
            if not self._is_due:
                return self._interpreted(*arguments)
        return self._compiled_for(arguments)(*arguments)


class _Helper(CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Not once more for a counter's first value. LLVM sees the constants anyway."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)

    def add_overload(self, result: Any) -> None:
        """It has no machine code, by whose address numba would know it."""
        result.target_context.insert_user_function(result.fndesc, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result._replace(entry_point=result.fndesc)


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
            Interpreted.is_compiler_started = True
        return found

    def is_due(self, signature: Any, context: Any, interpreted: Interpreted) -> bool:
        """Whether the code is here, or earlier commands have spent long enough without it."""
        self._choose_file(signature, context)
        if self._cache_file._load_index():
            return True
        spent, before = Path(self._cache_file._index_path).with_suffix(".spent"), 0.0
        with suppress(OSError, ValueError):
            before = float(spent.read_text())

        @atexit.register
        def note() -> None:
            with suppress(OSError):
                spent.write_text(str(before + interpreted.seconds))

        return before > _PATIENCE * interpreted.allowance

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
