"""The one description of anything that can be timed: our kernels, peers and users' entries."""

from dataclasses import dataclass, field
from typing import Any

# A task is what the clock covers, from the CSR in host memory to the result in host memory.
COUNT, CORE_CHECKING, CLUSTER = TASKS = ("count", "core-checking", "cluster")
TRIANGLES = "triangles"  # their total alone; it is the sum of the counts, so a GPU needs no code for it
WITHOUT_RULE = (COUNT, TRIANGLES)  # the tasks that have no eps or mu

# What a variant returns, and so what can be checked.
COUNTS = "counts"  # of every edge
CLUSTERS = "clusters"  # every vertex's role and clusters
CORES = "cores"  # which vertices are cores
TOTALS = "totals"  # only the number of triangles or of cores
NOTHING = "nothing"

# Which end of an edge counts it when MPI ranks share the rows.
AT_PIVOT, AT_SMALLER_END = "pivot", "smaller end"


@dataclass(frozen=True)
class Command:
    """An executable, and how to read what it prints. docs/benchmark.md explains each field."""

    arguments: list[str]
    format: str = "edges"
    seconds: list[str] | None = None  # patterns whose times add up
    kernel_seconds: list[str] | None = None  # the same for its GPU kernels alone
    unit: str = "s"
    triangles: str | None = None
    cores: str | None = None


@dataclass(frozen=True)
class Variant:
    name: str
    source: str  # "module:function" or "file.py:function"
    gpu: bool = False
    tasks: tuple[str, ...] = (*TASKS, TRIANGLES)
    returns: str = COUNTS
    adapter: bool = False  # the source is an adapter of `study.bench.variants`, not a kernel's count function
    ours: bool = False
    edge_owner: str | None = None  # None runs in one process only
    library: tuple[str, str] | None = None  # a module that it needs, and the package with its version
    command: Command | None = None
    sources: tuple[str, ...] = ()  # further files that it is made from
    build: tuple[str, ...] = ()  # the command that compiles it
    scan: str | None = None  # a kernel's way to the core flags or the clusters that returns no counts
    totals: str | None = None  # its way to the triangles and the digest, in as little memory as `scan`
    triangles: str | None = None  # its way to their total alone, for that task
    balances: bool = False  # whether it shares its work among GPUs as `balance` says
    tunable: tuple[str, ...] = ()  # the parameters that a kernel of ours has
    params: dict[str, Any] = field(default_factory=dict)
    family: str = ""  # the name under which the lists of those were given

    @property
    def must_work(self) -> bool:
        """If it crashes, the run fails. Any other crash marks only its cell."""
        return self.ours and not self.params
