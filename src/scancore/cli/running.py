"""The options and steps that count, cluster and sweep share."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from scancore.kernel.details import Details
from scancore.kernel.registry import KERNELS
from scancore.support.errors import InputError
from scancore.support.files import require_folder

OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="TSV, or by its suffix CSV or Parquet; - is stdout."),
]
KernelOption = Annotated[str, typer.Option(metavar="NAME", help=f"auto, {', '.join(KERNELS)}.")]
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


def check_outputs(source: Path, outputs: list[Path | None], as_json: bool) -> None:
    """Refuse now what would fail, or destroy something, after a long run."""
    taken = {source.resolve(): "the input"}
    for path in filter(None, outputs):
        if str(path) == "-" and as_json:
            raise InputError("--json and a table cannot share stdout; write the table to a file")
        if path.resolve() in taken:
            raise InputError(f"cannot write {path}: it is also {taken[path.resolve()]}")
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        require_folder(path)
        taken[path.resolve()] = "another output"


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
    stream = sys.stderr if Path("-") in outputs else sys.stdout
    print(*lines, f"{'seconds':<{width}} {', '.join(phases)}{text}", sep="\n", file=stream)


def run_figures(seconds: dict[str, float], emulate: bool, details: Details) -> dict[str, Any]:
    """The figures that tell how a result came about."""
    shown = {name: value for name, value in details.items() if name in ("ranks", "exchange", "copied_bytes")}
    return shown | ({"emulated": True} if emulate else {}) | {"seconds": seconds}
