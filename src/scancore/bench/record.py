"""A run record: one JSON file for each measured cell. Tables, plots and the report read nothing else."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from scancore.support.errors import InputError
from scancore.support.files import atomic_output

FORMAT_VERSION = 1
OK = "ok"
EMULATED = "emulated"
UNTIMED = "untimed"  # the CPU answer that emulated runs are checked against
TOO_FEW_GPUS = "too few GPUs"
OUT_OF_MEMORY = "out of memory"
KILLED = "killed"
TIMED_OUT = "timed out"
TOO_FEW_CORES = "too few cores"
UNAVAILABLE = "unavailable"  # a library or a program
TIME_COLUMNS = ("core_checking_s", "bin_search_s", "sim_cal_s", "compute_s", "without_transfer_s")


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
    samples: dict[str, list[float]] = field(default_factory=dict)  # time column to seconds of each repeat
    peak_memory_bytes: int | None = None
    details: dict[str, Any] = field(default_factory=dict)  # the kernel's own, from the median repeat
    graph_notes: dict[str, Any] = field(default_factory=dict)
    hardware: dict[str, Any] = field(default_factory=dict)  # cpu, cores, memory_bytes, gpus (names)
    versions: dict[str, str] = field(default_factory=dict)
    created: str = ""  # ISO 8601, UTC

    def write(self, path: str | Path) -> None:
        with atomic_output(path) as scratch:
            content = {"format_version": FORMAT_VERSION, **asdict(self)}
            scratch.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, path: str | Path) -> "Record":
        try:
            content = json.loads(Path(path).read_bytes())
            version = content.pop("format_version")
            if version == FORMAT_VERSION:
                return cls(**content)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is not a whole run record ({error})") from error
        raise InputError(f"{path} is a run record of version {version}; upgrade scancore to read it")
