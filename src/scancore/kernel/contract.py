"""What a kernel is given and what it returns.

A kernel is a module with `count(graph, options, rule) -> KernelRun`. It must fill the counts. It may also
check cores under `rule` (None when only counts are wanted); whatever it leaves is done on the CPU.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.details import Details
from scancore.kernel.rank import NOT_OWNED as NOT_OWNED
from scancore.kernel.rank import Rank
from scancore.kernel.released import Node as Node
from scancore.kernel.rule import CoreRule
from scancore.support.errors import InputError

BALANCES = ("static", "dynamic")
# The key of the mirroring phase in `seconds`. It is the published study's name, which found entries by binary
# search.
MIRROR = "bin_search"


@dataclass(frozen=True)
class Options:
    threads: int = 1
    gpus: int = 1
    gpu_memory: int | None = None  # bytes on each GPU; None takes what is free
    balance: str = "static"
    emulate: bool = False
    first_gpu: int = 0
    rows: tuple[int, int] | None = None  # this and `node` are kept for older programs; see `kernel.released`
    node: Node = field(default_factory=Node)
    mpi: Rank | None = None  # only for a kernel that asks to run over MPI; see `kernel.rank`

    def __post_init__(self) -> None:
        if self.gpus < 1:
            raise InputError(f"gpus must be at least 1, not {self.gpus}")
        if self.balance not in BALANCES:
            raise InputError(f"balance must be static or dynamic, not {self.balance!r}")
        if self.rows and not (self.mpi and self.mpi.rows == self.rows):
            object.__setattr__(self, "mpi", Rank(self.rows))


@dataclass
class KernelRun:
    counts: np.ndarray  # int32, aligned with graph.neighbours
    mirrored: bool = True  # False: only the entries (u, v) with u < v are filled so far
    cores: np.ndarray | None = None  # bool for each vertex
    passes: int = 1
    transfer_wait_s: float = 0.0
    details: Details = field(default_factory=Details)
    seconds: dict[str, float] = field(default_factory=dict)  # by phase; the caller fills it


CountFunction = Callable[[Graph, Options, CoreRule | None], KernelRun]


@contextmanager
def timed(seconds: dict[str, float], phase: str) -> Iterator[None]:
    """Add the wall time of a block to seconds[phase]."""
    start = perf_counter()
    yield
    seconds[phase] = seconds.get(phase, 0.0) + perf_counter() - start
