"""The job matrix: a cell is one thing to measure, and its record's path spells it out."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from scancore.bench.peers import PEERS
from scancore.kernel.registry import is_cuda

if TYPE_CHECKING:  # jobs need cells, but not the time that the config's imports take
    from scancore.pipeline.config import Config

STORE = "results/graphs/{dataset}/{order}.csr"
DOWNLOAD = "results/downloads/{dataset}/{file}"
CELL = "{dataset}/{order}/{variant}.gpus_{gpus}.{balance}.threads_{threads}.ranks_{ranks}"
RECORD = f"results/records/{CELL}.json"
EMULATED_RECORD = "results/records/{dataset}/emulated/{variant}.{balance}.json"

ALL_CORES = "all"
REFERENCE = "cpu-pivot"


class Cell(NamedTuple):
    dataset: str
    order: str
    variant: str
    gpus: int = 0  # for each rank
    balance: str = "static"
    threads: int | str = ALL_CORES  # for each rank
    ranks: int = 1

    @classmethod
    def of(cls, wildcards: Mapping[str, str]) -> "Cell":
        given = dict(wildcards.items())
        numbers = {key: int(given[key]) for key in ("gpus", "threads", "ranks") if given[key] != ALL_CORES}
        return cls(**given | numbers)  # type: ignore[arg-type]

    @property
    def path(self) -> str:
        return RECORD.format(**self._asdict())


def timed_cells(config: "Config") -> Iterator[Cell]:
    datasets = [name for name in config.datasets if name not in config.emulated]
    for dataset, order, variant in product(datasets, config.orders, config.variants):
        yield from _settings(Cell(dataset, order, variant), config)


def emulated_records(config: "Config") -> list[str]:
    """Each CUDA variant on each emulated dataset, and a CPU answer to hold them to."""
    datasets = [name for name in config.datasets if name in config.emulated]
    runs = list(product(filter(is_cuda, config.variants), config.balance))
    return [
        EMULATED_RECORD.format(dataset=dataset, variant=variant, balance=balance)
        for dataset, (variant, balance) in product(datasets, [(REFERENCE, "static"), *runs] if runs else [])
    ]


def _settings(cell: Cell, config: "Config") -> Iterator[Cell]:
    """The dimensions that mean something to this variant."""
    if cell.variant in PEERS:
        yield from (cell._replace(threads=threads) for threads in config.threads)
    elif not is_cuda(cell.variant):
        for threads, ranks in product(config.threads, config.ranks):
            yield cell._replace(threads=threads, ranks=ranks)
    else:
        for ranks in config.ranks:
            splits = product(config.gpus, config.balance) if ranks == 1 else [(1, "static")]
            yield from (cell._replace(gpus=gpus, balance=balance, ranks=ranks) for gpus, balance in splits)
