"""Imports numba.cuda, and holds every use of its private parts.

pyproject.toml caps its version, and tests/test_internals.py and the tests on the mock driver watch these
parts.
"""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from scancore.support.numba_internals import follow_source_digest

# numba-cuda 0.30 names np.row_stack while it loads, which numpy 2.5 dropped. GPU hosts often bring their own
# numpy.
if "row_stack" not in vars(np):
    vars(np)["row_stack"] = np.vstack
    try:
        import_module("numba.cuda.np.arrayobj")
    finally:
        del vars(np)["row_stack"]

from numba import cuda as cuda
from numba import types
from numba.cuda.extending import intrinsic


def compile_once(dispatcher: Any, signature: tuple[Any, ...], name: str, *files: Path) -> None:
    """As cuda.jit does when it is given a signature, but with a cache that follows the digest of `files`."""
    with suppress(RuntimeError):  # no folder is writable: compile on every run
        dispatcher.enable_caching()
        follow_source_digest(dispatcher._cache, name, *files)
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    dispatcher._specialized = True  # so that a launch does not type its arguments again


def load_onto_device(dispatcher: Any) -> None:
    """Do now what the first launch would, so that it is not timed."""
    for overload in dispatcher.overloads.values():
        overload.bind()


@intrinsic
def pointer_to(_: Any, values: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = arguments[0]
        if isinstance(values, types.Array):
            start = context.make_array(values)(context, builder, start).data
        return builder.gep(start, [arguments[1]])

    return types.CPointer(values.dtype)(values, types.int64), generate


@intrinsic
def as_array(_: Any, pointer: Any) -> Any:
    array_type = types.Array(pointer.dtype, 1, "C")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        # The shape stays zero: it is used only to wrap negative indices.
        array = context.make_array(array_type)(context, builder)
        array.data = arguments[0]
        return array._getvalue()

    return array_type(pointer), generate
