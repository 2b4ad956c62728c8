"""What a kernel is given and what it returns.

A kernel is a module with `count(graph, options, rule) -> KernelRun`. It must fill the counts. It may also
check cores under `rule` (None when only counts are wanted); whatever it leaves is done on the CPU.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral
from time import perf_counter
from typing import Any

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.assignment import Assignment
from scancore.kernel.details import Details
from scancore.kernel.rank import NOT_OWNED as NOT_OWNED
from scancore.kernel.rank import Rank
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
    rows: tuple[int, int] | None = None  # the share of an MPI rank; None is the whole graph
    rank: Rank | None = None  # the MPI layer sets it, and kernels read `mpi`
    params: Mapping[str, Any] = field(default_factory=dict, hash=False)  # one value for each

    def __post_init__(self) -> None:
        if not isinstance(self.gpus, Integral) or self.gpus < 1:
            raise InputError(f"gpus must be at least 1, as a whole number, not {self.gpus!r}")
        if self.balance not in BALANCES:
            raise InputError(f"balance must be static or dynamic, not {self.balance!r}")

    @property
    def mpi(self) -> Rank | None:
        """The rank that counts `rows`. Only a kernel that runs over MPI needs it; see `kernel.rank`."""
        if self.rows is None:
            return None
        return self.rank if self.rank and self.rank.rows == self.rows else Rank(self.rows)


@dataclass
class KernelRun:
    counts: np.ndarray  # int32, aligned with graph.neighbours
    mirrored: bool = True  # False: only the entries (u, v) with u < v are filled so far
    cores: np.ndarray | None = None  # bool for each vertex
    passes: int = 1
    transfer_wait_s: float = 0.0
    details: Details = field(default_factory=Details)
    seconds: dict[str, float] = field(default_factory=dict)  # by phase; the caller fills it


@dataclass
class TaskRun:
    """A task that a kernel did whole. A shipped kernel's `scan` function gives one, with no counts."""

    answer: np.ndarray | Assignment  # by task: the counts, the core flags or the clusters
    passes: int = 1
    transfer_wait_s: float = 0.0
    details: Details = field(default_factory=Details)


CountFunction = Callable[[Graph, Options, CoreRule | None], KernelRun]
ScanFunction = Callable[[Graph, Options, CoreRule, str], TaskRun]  # the last argument is the task


@contextmanager
def timed(seconds: dict[str, float], phase: str) -> Iterator[None]:
    """Add the wall time of a block to seconds[phase]."""
    start = perf_counter()
    yield
    seconds[phase] = seconds.get(phase, 0.0) + perf_counter() - start
