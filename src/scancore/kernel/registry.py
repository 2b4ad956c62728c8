"""Every kernel by name. Nothing is imported until one is loaded, so the workflow can read this cheaply."""

from scancore.support.errors import InputError

KERNELS = {
    "cuda-bitmap-warp-per-vertex": "scancore.cuda.bitmap:count",
    "cuda-hybrid-kernels": "scancore.cuda.hybrid:count",
    "cuda-baseline-hybrid": "scancore.cuda.baseline:count",
    "cuda-4-8": "scancore.cuda.tiled:count_4_8",
    "cuda-2-16": "scancore.cuda.tiled:count_2_16",
    "cuda-1-32": "scancore.cuda.tiled:count_1_32",
    "cuda-pivot": "scancore.cuda.pivot:count",
    "cpu-merge": "scancore.cpu.merge:count",
    "cpu-bitmap": "scancore.cpu.bitmap:count",
    "cpu-pivot": "scancore.cpu.pivot:count",
}


def is_cuda(kernel: str) -> bool:
    return kernel.startswith("cuda-")


def entry_point(kernel: str) -> str:
    """Where a kernel's count function lives, as `pkgutil.resolve_name` takes it."""
    if kernel not in KERNELS:
        raise InputError(f"unknown kernel {kernel!r}; choose auto or one of {', '.join(KERNELS)}")
    return KERNELS[kernel]
