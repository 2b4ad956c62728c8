"""A run record: one JSON file for each measured cell. Tables, plots and the report read nothing else."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from scancore.kernel.details import Details
from scancore.kernel.variant import CORE_CHECKING, CORES, COUNTS
from scancore.support.errors import InputError
from scancore.support.files import write_text

FORMAT_VERSION = 4  # each earlier version lacks the last fields, whose defaults describe it
OK = "ok"
EMULATED = "emulated"
UNTIMED = "untimed"  # the CPU answer that emulated runs are checked against
TOO_FEW_GPUS = "too few GPUs"
OUT_OF_MEMORY = "out of memory"
KILLED = "killed"
TIMED_OUT = "timed out"
TOO_FEW_CORES = "too few cores"
UNAVAILABLE = "unavailable"  # a library, a program or a task
FAILED = "failed"  # another's program crashed, or printed no time
WRONG = "wrong"
UNFINISHED = "unfinished"  # in the report of a run that is under way, or has failed
SIMULATED = "NUMBA_ENABLE_CUDASIM is set"  # a message
ANSWERED = (OK, EMULATED, UNTIMED)
BROKEN = (FAILED, KILLED, OUT_OF_MEMORY, TIMED_OUT, WRONG)
# Whose clock gave the time: the timing loop's, the one that a program prints, or its whole process's.
LOOP_CLOCK, OWN_CLOCK, WALL_CLOCK = "loop", "own", "wall"
TIME_COLUMNS = ("core_checking_s", "bin_search_s", "sim_cal_s", "compute_s", "without_transfer_s")
# Further columns of GPU variants: the kernels alone, and cuda-pivot's counting phase.
KERNELS_ALONE, COUNTING_PHASE = "kernels_s", "counting_s"


@dataclass
class Record:
    dataset: str
    order: str
    variant: str
    gpus: int = 0  # 0 for a CPU variant
    threads: int = 1
    balance: str = "static"
    ranks: int = 1
    eps: str = "0.2"
    mu: int = 5
    status: str = OK  # or why there is no time: "emulated", "too few GPUs", "out of memory", ...
    message: str = ""
    vertices: int | None = None
    edges: int | None = None
    triangles: int | None = None
    cores: int | None = None
    digest: str | None = None  # of counts and cores; the same in every vertex order
    cores_digest: str | None = None  # of the cores alone, which is all that ppSCAN gives
    passes: int | None = None
    samples: dict[str, list[float]] = field(default_factory=dict)  # by time column: every round's repeats
    peak_memory_bytes: int | None = None
    details: Details = field(default_factory=Details)  # the kernel's own, from the median repeat
    graph_notes: dict[str, Any] = field(default_factory=dict)
    hardware: dict[str, Any] = field(default_factory=dict)  # id, cpu, cores, memory_bytes, gpus (names)
    versions: dict[str, str] = field(default_factory=dict)
    created: str = ""  # ISO 8601, UTC
    task: str = CORE_CHECKING  # counting ignores eps and mu
    rounds: list[dict[str, str]] = field(default_factory=list)  # the machine and the run of each process
    clock: str = LOOP_CLOCK
    checked: str = COUNTS  # what the variant returned
    clusters: int | None = None
    clusters_digest: str | None = None  # of roles and memberships
    source: str = ""  # the digest of the code that was timed
    baseline: str = ""  # the variant that speed-ups are against
    tree: str = ""  # the network that several ranks were told of
    alltoall: str = "auto"
    allgather: str = "auto"
    build: list[str] = field(default_factory=list)  # the command that compiled the variant
    beside: dict[str, Any] = field(default_factory=dict)  # the baseline's record, if that has since changed
    family: str = ""  # the entry whose lists of parameters gave this variant
    params: dict[str, Any] = field(default_factory=dict)
    stamp: str = ""  # the digest of the settings and the code that the workflow made it with

    def to_json(self, indent: int | None = 1) -> str:
        """A user's kernel may put anything into `details`; what JSON lacks is kept as text."""
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        return json.dumps(content, indent=indent, default=str, skipkeys=True) + "\n"

    def write(self, path: str | Path) -> None:
        write_text(path, self.to_json())

    @classmethod
    def read(cls, path: str | Path) -> "Record":
        return cls.from_json(Path(path).read_bytes(), path)

    @classmethod
    def from_json(cls, text: str | bytes, origin: str | Path) -> "Record":
        try:
            content = json.loads(text)
            version = content.pop("format_version")
            if version == 1 and content.get("cores_digest") and not content.get("digest"):
                content["checked"] = CORES
            if version in range(1, FORMAT_VERSION + 1):
                return cls(**content)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{origin} is not a whole run record ({error})") from error
        raise InputError(f"{origin} is a run record of version {version}; upgrade scancore to read it")
