"""Imports numba.cuda, and holds every use of its private parts.

pyproject.toml caps its version, and tests/test_internals.py and the tests on the mock driver watch these
parts.
"""

import re
from contextlib import AbstractContextManager, suppress
from importlib import import_module
from pathlib import Path
from traceback import walk_tb
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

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
from numba.cuda.core.sigutils import normalize_signature as normalize_signature
from numba.cuda.extending import intrinsic


def cache_on_disk(dispatcher: Any, name: str, *files: Path) -> None:
    """The cache follows the digest of `files`."""
    with suppress(RuntimeError):  # no folder is writable: compile on every run
        dispatcher.enable_caching()
        follow_source_digest(dispatcher._cache, name, *files)


def compile_once(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    """As cuda.jit does when it is given a signature."""
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    dispatcher._specialized = True  # so that a launch does not type its arguments again


def without_a_card(capability: tuple[int, int]) -> AbstractContextManager[Any]:
    """`compile_ptx` is told the architecture, but asks the card for that of each device function."""
    card = SimpleNamespace(compute_capability=capability)
    return patch("numba.cuda.dispatcher.get_current_device", lambda: card)


def places_of(error: Exception) -> list[tuple[str, int]]:
    """The files and lines that did not compile, innermost first. Some messages lack them."""
    named = re.findall(r'^File "(.+)", line (\d+)', str(error), re.MULTILINE)
    holders = (frame.f_locals.get("self") for frame, _ in walk_tb(error.__traceback__))
    held = [getattr(holder, "__dict__", {}).get("loc") for holder in holders]
    return named + [(place.filename, place.line) for place in reversed(held) if place]


def load_onto_device(dispatcher: Any) -> Any:
    """Do now what the first launch would, so that it is not timed. Returns the driver's handle."""
    (overload,) = dispatcher.overloads.values()
    overload.bind()
    return overload.library.get_cufunc().handle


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
