"""Compile kernels as a GPU host would, with no GPU."""

from functools import cache
from threading import Lock
from types import SimpleNamespace
from unittest.mock import patch

from scancore.cuda import compiler

HOPPER = (9, 0)

_patching = Lock()  # each pretend GPU compiles on its own thread


def to_ptx(kernel, capability=HOPPER):
    with _patching:
        return _library(kernel if kernel.constants else kernel.given({})).get_asm_str(cc=capability)


def assemble(kernel, capability):
    """The cubin, and the assembler's report of registers and spills."""
    from cuda.core import Linker, LinkerOptions, ObjectCode

    options = LinkerOptions(arch="sm_{}{}".format(*capability), ptxas_options=["-v"], no_cache=True)
    linker = Linker(ObjectCode.from_ptx(to_ptx(kernel, capability).encode()), options=options)
    return linker.link("cubin").code, linker.get_info_log() + linker.get_error_log()


@cache
def _library(kernel):
    """numba's part is the slow one, and is the same for every architecture."""
    from numba.cuda.dispatcher import _Kernel

    card = SimpleNamespace(compute_capability=HOPPER)
    with (
        patch("numba.cuda.dispatcher.get_current_device", lambda: card),
        patch("numba.cuda.codegen.CUDACodeLibrary._ensure_cc", lambda _, cc: cc or HOPPER),
    ):
        source, types = compiler.bound(kernel.source, kernel.constants), compiler.signature(kernel)
        return _Kernel(source, types, **compiler.options(kernel)).library
