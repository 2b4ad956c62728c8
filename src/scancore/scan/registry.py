"""The counting kernels by name. Nothing is imported until one is loaded, so this is cheap to read."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from scancore.kernel.variant import AT_PIVOT, AT_SMALLER_END, Variant
from scancore.support.errors import InputError


def _kernel(name: str, source: str, edge_owner: str = AT_SMALLER_END, **facts: Any) -> Variant:
    return Variant(
        name,
        f"scancore.{source}",
        ours=True,
        edge_owner=edge_owner,
        balances=facts.get("gpu", False),
        **facts,
    )


_SHIPPED = [
    _kernel("cuda-bitmap-warp-per-vertex", "cuda.published.bitmap:count", gpu=True),
    _kernel("cuda-hybrid-kernels", "cuda.published.merging:count_hybrid", gpu=True),
    _kernel("cuda-baseline-hybrid", "cuda.published.baseline:count", gpu=True),
    _kernel("cuda-4-8", "cuda.published.merging:count_4_8", gpu=True),
    _kernel("cuda-2-16", "cuda.published.merging:count_2_16", gpu=True),
    _kernel("cuda-1-32", "cuda.published.merging:count_1_32", gpu=True),
    _kernel(
        "cuda-pivot",
        "cuda.pivot:count",
        gpu=True,
        edge_owner=AT_PIVOT,
        scan="scancore.cuda.pivot:scan",
        tunable=("tile", "chunk", "thread_degree", "warp_degree"),
    ),
    _kernel("cpu-merge", "cpu.merge:count"),
    _kernel("cpu-bitmap", "cpu.bitmap:count"),
    _kernel(
        "cpu-pivot",
        "cpu.pivot:count",
        edge_owner=AT_PIVOT,
        scan="scancore.scan.at_pivots:scan",
        totals="scancore.scan.at_pivots:totals",
        triangles="scancore.cpu.pivot:triangles",
    ),
]
KERNELS = {kernel.name: kernel for kernel in _SHIPPED}


def kernel_named(name: str) -> Variant:
    """One of ours, or a user's FILE.py:NAME, which is taken to run on a GPU."""
    file, _, function = name.rpartition(":")
    if file.endswith(".py"):
        if not (path := Path(file).expanduser()).is_file():
            raise InputError(f"there is no file {path.absolute()}")
        return Variant(f"{path.name}:{function}", f"{path}:{function}", gpu=True)
    if name not in KERNELS:
        raise InputError(f"unknown kernel {name!r}; choose auto, FILE.py:NAME or one of {', '.join(KERNELS)}")
    return KERNELS[name]


def is_cuda(name: str) -> bool:
    return name in KERNELS and KERNELS[name].gpu


def load_kernel(name: str) -> Any:
    """Its count function."""
    return resolve_name(kernel_named(name).source)
