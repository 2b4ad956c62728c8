"""The options and steps that count, cluster and sweep share."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from scancore.cli.outputs import is_stdout
from scancore.kernel.details import Details
from scancore.kernel.registry import KERNELS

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
