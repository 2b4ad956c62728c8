"""What a kernel is given and what it returns.

A kernel is a module with `count(graph, options, rule) -> KernelRun`. It must fill the counts. It may also
check cores under `rule` (None when only counts are wanted); whatever it leaves is done on the CPU.

With `options.rows`, a kernel does one share of the graph in O(V + share) private memory. Its counts then
cover those rows alone. It fills the entries that it owns and marks the others NOT_OWNED; of the two entries
of an edge, exactly one is owned, whichever way the rows are shared out. It checks no cores.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.rule import CoreRule
from scancore.support.errors import InputError

BALANCES = ("static", "dynamic")
NOT_OWNED = -1


class Node:
    """The processes on one machine, which may build a table together and hold one copy of it.

    This is a process on its own; the MPI layer overrides it with shared memory.
    """

    index = 0
    size = 1

    def zeros(self, length: int, dtype: type) -> np.ndarray:
        """An array that every process of the node sees. All call this together."""
        return np.zeros(length, dtype)

    def barrier(self) -> None:
        """Wait until what the others wrote so far can be read."""


@dataclass(frozen=True)
class Options:
    threads: int = 1
    gpus: int = 1
    gpu_memory: int | None = None  # bytes on each GPU; None takes what is free
    balance: str = "static"
    emulate: bool = False
    first_gpu: int = 0
    rows: tuple[int, int] | None = None  # (first, last), the latter excluded
    node: Node = field(default_factory=Node)

    def __post_init__(self) -> None:
        if self.gpus < 1:
            raise InputError(f"gpus must be at least 1, not {self.gpus}")
        if self.balance not in BALANCES:
            raise InputError(f"balance must be static or dynamic, not {self.balance!r}")


@dataclass
class KernelRun:
    counts: np.ndarray  # int32, aligned with graph.neighbours
    mirrored: bool = True  # False: only the entries (u, v) with u < v are filled so far
    cores: np.ndarray | None = None  # bool for each vertex
    passes: int = 1
    transfer_wait_s: float = 0.0
    details: dict[str, Any] = field(default_factory=dict)  # JSON-ready; run records keep it
    seconds: dict[str, float] = field(default_factory=dict)  # by phase; the caller fills it


CountFunction = Callable[[Graph, Options, CoreRule | None], KernelRun]


@contextmanager
def timed(seconds: dict[str, float], phase: str) -> Iterator[None]:
    """Add the wall time of a block to seconds[phase]."""
    start = perf_counter()
    yield
    seconds[phase] = seconds.get(phase, 0.0) + perf_counter() - start
