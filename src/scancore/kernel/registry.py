"""Every shipped variant by name. Nothing is imported until one is loaded, so this is cheap to read."""

from pkgutil import resolve_name
from typing import Any

from scancore.kernel.variant import AT_PIVOT, AT_SMALLER_END, CLUSTER, CLUSTERS, CORE_CHECKING, CORES, Variant
from scancore.support.errors import InputError


def _kernel(name: str, source: str, edge_owner: str = AT_SMALLER_END, **facts: Any) -> Variant:
    return Variant(name, f"scancore.{source}", ours=True, edge_owner=edge_owner, **facts)


def _adapter(name: str, module: str, **facts: Any) -> Variant:
    return Variant(name, f"scancore.bench.{module}:prepared", adapter=True, **facts)


_PRUNING_TASKS = (CORE_CHECKING, CLUSTER)
_SHIPPED = [
    _kernel("cuda-bitmap-warp-per-vertex", "cuda.bitmap:count", gpu=True),
    _kernel("cuda-hybrid-kernels", "cuda.hybrid:count", gpu=True),
    _kernel("cuda-baseline-hybrid", "cuda.baseline:count", gpu=True),
    _kernel("cuda-4-8", "cuda.tiled:count_4_8", gpu=True),
    _kernel("cuda-2-16", "cuda.tiled:count_2_16", gpu=True),
    _kernel("cuda-1-32", "cuda.tiled:count_1_32", gpu=True),
    _kernel("cuda-pivot", "cuda.pivot:count", gpu=True, edge_owner=AT_PIVOT, scan="scancore.cuda.pivot:scan"),
    _kernel("cpu-merge", "cpu.merge:count"),
    _kernel("cpu-bitmap", "cpu.bitmap:count"),
    _kernel(
        "cpu-pivot",
        "cpu.pivot:count",
        edge_owner=AT_PIVOT,
        scan="scancore.scan.at_pivots:scan",
        totals="scancore.scan.at_pivots:totals",
    ),
    _adapter("cpu-pruned", "pruned", tasks=_PRUNING_TASKS, returns=CLUSTERS, ours=True),
    _adapter("networkit", "peers.networkit", library=("networkit", "networkit")),
    _adapter("graphblas", "peers.graphblas", library=("graphblas", "suitesparse-graphblas")),
    _adapter("ppscan", "peers.ppscan", tasks=_PRUNING_TASKS, returns=CORES),
    _adapter("cpu-auto", "cheapest", tasks=(CLUSTER,), returns=CLUSTERS, ours=True),
]
VARIANTS = {variant.name: variant for variant in _SHIPPED}
# The count functions, which `--kernel` chooses from.
KERNELS = {variant.name: variant.source for variant in _SHIPPED if not variant.adapter}


def variant_named(name: str) -> Variant:
    """A shipped variant, or a CPU kernel that a program has added to KERNELS."""
    return VARIANTS.get(name) or Variant(name, entry_point(name), edge_owner=AT_SMALLER_END)


def is_cuda(kernel: str) -> bool:
    return kernel in VARIANTS and VARIANTS[kernel].gpu


def load_kernel(kernel: str) -> Any:
    return resolve_name(entry_point(kernel))


def entry_point(kernel: str) -> str:
    """Where a kernel's count function lives, as `pkgutil.resolve_name` takes it."""
    if kernel not in KERNELS:
        raise InputError(f"unknown kernel {kernel!r}; choose auto or one of {', '.join(KERNELS)}")
    return KERNELS[kernel]
