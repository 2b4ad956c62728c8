"""The options that commands share, apart from those that name a graph, and the checks on them."""

import inspect
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from scancore.cli.reading import Source
from scancore.formats import folders
from scancore.formats.registry import check_table_name, format_promised_by, split_suffix
from scancore.kernel.details import Details
from scancore.scan.registry import KERNELS
from scancore.support.errors import InputError
from scancore.support.files import descriptor_of, outputs_together, require_folder

if TYPE_CHECKING:
    from scancore.kernel.contract import Options
    from scancore.mpi.commands import MpiCommand

OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="TSV, or by its suffix CSV or Parquet; - is stdout."),
]
ThreadsOption = Annotated[int | None, typer.Option(metavar="N", help="CPU threads.  [default: all cores]")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the figures as one JSON object.")]
Paths = Sequence[Path | None]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Where a parameter is a dataclass or a named tuple, put its fields on the command line instead."""
    own = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(one.annotation).parameters
        for name, one in own.items()
        if is_dataclass(one.annotation) or hasattr(one.annotation, "_fields")
    }
    flat = [
        field.replace(kind=field.KEYWORD_ONLY)
        for name in own
        for field in groups.get(name, {name: own[name]}).values()
    ]

    flat.sort(key=lambda field: field.name in groups.get("source", ()) and field.default is not field.empty)

    @wraps(command)
    def regrouped(**given: Any) -> None:
        made = {
            name: own[name].annotation(**{field: given.pop(field) for field in groups[name]})
            for name in groups
        }
        command(**made, **given)

    vars(regrouped)["__signature__"] = inspect.Signature(flat)
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return regrouped


class OnGpus(NamedTuple):
    """Its fields are in the order of `make_options`."""

    gpus: Annotated[int, typer.Option(metavar="N", help="GPUs for a CUDA kernel.")] = 1
    gpu_memory: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="Memory to use on each GPU, such as 8G.  [default: what is free]"),
    ] = None
    balance: Annotated[str, typer.Option(metavar="static|dynamic", help="How GPUs share the work.")] = (
        "static"
    )
    emulate: Annotated[
        bool, typer.Option("--emulate", help="Run a CUDA kernel without a GPU: slowly, and untimed.")
    ] = False


_ONE_GPU = OnGpus()


class Running(NamedTuple):
    """The options of every command that runs a kernel."""

    kernel: Annotated[
        str, typer.Option(metavar="NAME", help=f"auto, {', '.join(KERNELS)}, or your own FILE.py:NAME.")
    ] = "auto"
    params: Annotated[
        list[str] | None,
        typer.Option("--param", metavar="NAME=VALUE", help="A parameter of the kernel; may be repeated."),
    ] = None
    threads: ThreadsOption = None

    def options(
        self, on_gpus: OnGpus = _ONE_GPU, world: "MpiCommand | None" = None, clustering: bool = False
    ) -> "Options":
        from scancore.api.dispatch import make_options

        threads = world.own_threads() if world and self.threads is None else self.threads
        return make_options(self.kernel, threads, *on_gpus, clustering=clustering, params=self.params or ())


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


def write_outputs(result: Any, source: Source, writers: dict[Path | None, Any]) -> dict[str, Any]:
    """Call each writer whose path was given; a failure leaves no file. Return the result's figures."""
    source.seconds.update(result.seconds)
    if paths := list(filter(None, writers)):
        with source.timed("write"), outputs_together():
            for path in paths:
                writers[path](path)
    return result.figures() | {"seconds": source.seconds}


def run_figures(emulate: bool, details: Details) -> dict[str, Any]:
    """The figures that tell how a result came about."""
    shown = {name: value for name, value in details.items() if name in ("ranks", "exchange", "copied_bytes")}
    return shown | ({"emulated": True} if emulate else {})


def _with_mpi(metavar: str, meaning: str) -> object:
    return typer.Option(metavar=metavar, help=f"With --mpi: {meaning}")


class OverMpi(NamedTuple):
    mpi: Annotated[
        bool, typer.Option("--mpi", help="Share the work among the ranks that mpiexec started.")
    ] = False
    tree: Annotated[str | None, _with_mpi("M1xM2x...", "the network's tree, from the lowest switch up.")] = (
        None
    )
    topology: Annotated[Path | None, _with_mpi("FILE", "a Slurm topology file.")] = None
    uplinks: Annotated[
        str | None, _with_mpi("W1,W2,...", "a switch's uplinks at each level below the top.")
    ] = None
    routing: Annotated[str | None, _with_mpi("NAME", "d-mod-k (the default) or coloured.")] = None
    alltoall: Annotated[str | None, _with_mpi("NAME", "auto, mpi, optimal, skew, shift or xor.")] = None
    allgather: Annotated[str | None, _with_mpi("NAME", "auto, mpi, ring, bruck or recursive-doubling.")] = (
        None
    )

    def start(self) -> AbstractContextManager["MpiCommand | None"]:
        given = {name: value for name, value in self._asdict().items() if value is not None}
        if given.pop("mpi"):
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
