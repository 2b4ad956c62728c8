"""The job matrix: a cell is one thing to measure, its files' paths spell it out, and it has limits."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from scancore.kernel.variant import CORE_CHECKING, WITHOUT_RULE, Variant
from scancore.study.bench.record import Record

if TYPE_CHECKING:  # jobs need cells, but not the time that the config's imports take
    from scancore.study.pipeline.config import Config

STORE = "results/graphs/{dataset}/{order}.csr"
CELL = "{dataset}/{order}/{variant}.gpus_{gpus}.{balance}.threads_{threads}.ranks_{ranks}{exchange}.{setting}"
EMULATED_CELL = "{dataset}/emulated/{variant}.{balance}.{setting}"
RECORD = f"results/records/{CELL}.json"
# These hold records too, but only the .json files are results that a report may take.
ROUND = f"results/rounds/{CELL}/{{round}}.round"
EMULATED_ROUND = f"results/rounds/{EMULATED_CELL}/1.round"
ANSWER = "results/answers/{dataset}/{setting}.answer"
EMULATED_RECORD = f"results/records/{EMULATED_CELL}.json"
DATASET_TABLE = "results/datasets/{dataset}.csv"
LISTING = "results/records/all_records.jsonl"

ALL_CORES = "all"
REFERENCE = "cpu-pivot"


class Setting(NamedTuple):
    """Counting has no eps or mu. A program that asks for them all the same gets the defaults."""

    task: str = CORE_CHECKING
    eps: str = "0.2"
    mu: int = 5

    @classmethod
    def named(cls, name: str) -> "Setting":
        if name in WITHOUT_RULE:
            return cls(name)
        task, _, rest = name.partition(".eps_")
        eps, _, mu = rest.partition(".mu_")
        return cls(task, eps, int(mu))

    def __str__(self) -> str:
        return self.task if self.task in WITHOUT_RULE else f"{self.task}.eps_{self.eps}.mu_{self.mu}"


class Cell(NamedTuple):
    dataset: str = "graph"
    order: str = "original"
    variant: str = REFERENCE
    gpus: int = 0  # for each rank
    balance: str = "static"
    threads: str = ALL_CORES  # for each rank
    ranks: int = 1
    setting: str = str(Setting())
    exchange: str = ""  # such as .tree_4x2.alltoall_optimal; what it leaves out has the default

    @classmethod
    def of(cls, wildcards: Mapping[str, str]) -> "Cell":
        """Each field has the type of its default."""
        return cls._make(type(usual)(wildcards.get(key, usual)) for key, usual in cls._field_defaults.items())

    @property
    def task(self) -> str:
        return Setting.named(self.setting).task

    def path(self, pattern: str = RECORD, **others: object) -> str:
        return pattern.format(**self._asdict() | others)

    def threads_with(self, cores: int) -> int:
        """For each rank, if it has that many cores."""
        return max(cores, 1) if self.threads == ALL_CORES else int(self.threads)

    def record(self, cores: int) -> Record:
        """The cell's identity, with nothing measured yet."""
        fields: dict[str, Any] = self._asdict() | {"threads": self.threads_with(cores)}
        fields |= dict(part.split("_") for part in fields.pop("exchange").split(".")[1:])
        return Record(**Setting.named(fields.pop("setting"))._asdict(), **fields)


class Limits(NamedTuple):
    """How a cell is run. A change to any of this measures nothing again."""

    timeout_s: float = 3600
    run: str = ""  # the same for rounds that took turns with each other
    slurm_mpi: str | None = None  # the config's slurm.mpi; None when not on Slurm, as are the rest
    slurm_gpus: int = 0  # requested for each rank
    slurm_cores: int = 0
    shared_node: bool = False
    attempt: int = 1
    attempts: int = 1

    def ranks_per_node(self, ranks: int) -> int:
        return 1 if self.slurm_mpi else ranks


def settings(config: "Config") -> list[str]:
    names = (str(Setting(*setting)) for setting in product(config.tasks, config.eps, config.mu))
    return list(dict.fromkeys(names))


def timed_cells(config: "Config") -> Iterator[Cell]:
    datasets = [name for name in config.datasets if name not in config.emulated]
    for dataset, setting, order, name in product(datasets, settings(config), config.orders, config.variants):
        for cell in _ways_to_run(Cell(dataset, order, name, setting=setting), config.kernels[name], config):
            yield from (cell._replace(exchange=exchange) for exchange in _exchanges(cell, config))


def emulated_cells(config: "Config") -> Iterator[Cell]:
    """Each GPU variant on each emulated dataset. One setting is enough to check a kernel."""
    datasets = [name for name in config.datasets if name in config.emulated]
    variants = [config.kernels[name] for name in config.variants if config.kernels[name].gpu]
    for dataset, variant in product(datasets, variants):
        task = CORE_CHECKING if CORE_CHECKING in variant.tasks else variant.tasks[0]
        setting = str(Setting(task, config.eps[0], config.mu[0]))
        for balance in _balances(variant, config):
            yield Cell(dataset, "original", variant.name, balance=balance, setting=setting)


def in_turns(cells: list[Cell], round_number: int) -> list[Cell]:
    """One dataset's cells in a round's order: forwards, backwards, and then the same from another start."""
    start = (round_number - 1) // 2 * (len(cells) // 3) % len(cells)
    rotated = cells[start:] + cells[:start]
    return rotated if round_number % 2 else rotated[::-1]


def _ways_to_run(cell: Cell, variant: Variant, config: "Config") -> Iterator[Cell]:
    """The dimensions that mean something to this variant."""
    rank_counts = config.ranks if variant.edge_owner else [1]
    if not variant.gpu:
        for threads, ranks in product(config.threads, rank_counts):
            yield cell._replace(threads=str(threads), ranks=ranks)
        return
    for ranks in rank_counts:
        splits = product(config.gpus, _balances(variant, config) if ranks == 1 else ["static"])
        yield from (cell._replace(gpus=gpus, balance=balance, ranks=ranks) for gpus, balance in splits)


def _balances(variant: Variant, config: "Config") -> list[str]:
    return config.balance if variant.balances else ["static"]


def _exchanges(cell: Cell, config: "Config") -> Iterator[str]:
    """One rank exchanges nothing, and counting needs no allgather."""
    axes: dict[str, Sequence[str | None]] = {"tree": config.tree, "alltoall": config.alltoall}
    if cell.task not in WITHOUT_RULE:
        axes["allgather"] = config.allgather
    for values in product(*axes.values()) if cell.ranks > 1 else [()]:
        named = zip(axes, values, strict=False)
        yield "".join(f".{axis}_{value}" for axis, value in named if value not in (None, "auto"))
