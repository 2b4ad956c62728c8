"""The options that commands share, apart from those that name a graph, and the checks on them."""

import json
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scancore.formats import folders
from scancore.formats.registry import check_table_name, format_promised_by, split_suffix
from scancore.kernel.details import Details
from scancore.scan.registry import KERNELS
from scancore.support.errors import InputError
from scancore.support.files import descriptor_of, require_folder

if TYPE_CHECKING:
    from scancore.mpi.commands import MpiCommand

OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="TSV, or by its suffix CSV or Parquet; - is stdout."),
]
KernelOption = Annotated[
    str, typer.Option(metavar="NAME", help=f"auto, {', '.join(KERNELS)}, or your own FILE.py:NAME.")
]
ParamOption = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="NAME=VALUE", help="A parameter of the kernel; may be repeated."),
]
ThreadsOption = Annotated[int | None, typer.Option(metavar="N", help="CPU threads.  [default: all cores]")]
GpusOption = Annotated[int, typer.Option(metavar="N", help="GPUs for a CUDA kernel.")]
GpuMemoryOption = Annotated[
    str | None,
    typer.Option(metavar="SIZE", help="Memory to use on each GPU, such as 8G.  [default: what is free]"),
]
BalanceOption = Annotated[str, typer.Option(metavar="static|dynamic", help="How GPUs share the work.")]
EmulateOption = Annotated[
    bool, typer.Option("--emulate", help="Run a CUDA kernel without a GPU: slowly, and untimed.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the figures as one JSON object.")]
_NETWORK = ("tree", "topology", "uplinks", "routing", "alltoall", "allgather")
Paths = Sequence[Path | None]


def show(figures: dict[str, Any], as_json: bool, outputs: list[Path | None], text: str = "") -> None:
    """Print the figures; for people, those that are single values, and then `text`."""
    if as_json:
        print(json.dumps(figures))
        return
    plain = {name: value for name, value in figures.items() if isinstance(value, int | float | str)}
    width = max(10, *map(len, plain))
    lines = [
        f"{name:<{width}} {f'{value:,}' if type(value) is int else value}" for name, value in plain.items()
    ]
    phases = [f"{phase} {taken:.3f}" for phase, taken in figures["seconds"].items() if taken]
    stream = sys.stderr if any(map(is_stdout, outputs)) else sys.stdout
    print(*lines, f"{'seconds':<{width}} {', '.join(phases)}{text}", sep="\n", file=stream)


def run_figures(seconds: dict[str, float], emulate: bool, details: Details) -> dict[str, Any]:
    """The figures that tell how a result came about."""
    shown = {name: value for name, value in details.items() if name in ("ranks", "exchange", "copied_bytes")}
    return shown | ({"emulated": True} if emulate else {}) | {"seconds": seconds}


def _with_mpi(metavar: str, meaning: str) -> object:
    return typer.Option(metavar=metavar, help=f"With --mpi: {meaning}")


MpiOption = Annotated[
    bool, typer.Option("--mpi", help="Share the work among the ranks that mpiexec started.")
]
TreeOption = Annotated[str | None, _with_mpi("M1xM2x...", "the network's tree, from the lowest switch up.")]
TopologyOption = Annotated[Path | None, _with_mpi("FILE", "a Slurm topology file.")]
UplinksOption = Annotated[
    str | None, _with_mpi("W1,W2,...", "a switch's uplinks at each level below the top.")
]
RoutingOption = Annotated[str | None, _with_mpi("NAME", "d-mod-k (the default) or coloured.")]
AlltoallOption = Annotated[str | None, _with_mpi("NAME", "auto, mpi, optimal, skew, shift or xor.")]
AllgatherOption = Annotated[str | None, _with_mpi("NAME", "auto, mpi, ring, bruck or recursive-doubling.")]


def start(mpi: bool, *network: str | Path | None) -> AbstractContextManager["MpiCommand | None"]:
    given = {name: value for name, value in zip(_NETWORK, network, strict=True) if value is not None}
    if mpi:
        from scancore.mpi import commands

        return commands.start(**given)
    if given:
        raise InputError(f"--{next(iter(given))} needs --mpi")
    return nullcontext()


def is_stdout(path: Path | None) -> bool:
    return str(path) == "-" or descriptor_of(str(path)) == 1


def check_outputs(
    inputs: Paths, tables: Paths, as_json: bool, others: Paths = (), also: Sequence[str] = ()
) -> None:
    """The caller checks the suffixes of `others`. `also` are further formats for the first table."""
    taken = set()
    for path in filter(None, [*tables, *others]):
        if str(path) == "-" and as_json:
            raise InputError("--json and a table cannot share stdout; write the table to a file")
        if is_stdout(path) and sys.stdout is None:
            raise InputError("cannot write to stdout: it is closed")
        folders.refuse_as_output(
            real := Path("/dev/stdout") if str(path) == "-" else path, filter(None, inputs)
        )
        if real.resolve() in taken:
            raise InputError(f"cannot write {path}: it is also another output")
        if real.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        require_folder(path)
        taken.add(real.resolve())
    for index, table in enumerate(tables):
        if table:
            check_table_name(table, () if index else also)
        if table and format_promised_by(table) == "counts" and split_suffix(table)[1]:
            raise InputError(f"cannot write {table}: a .counts file is mapped, and so never compressed")
