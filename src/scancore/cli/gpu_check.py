"""scancore gpu-check"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from scancore.cli import running
from scancore.cli.reading import Source, reads_a_graph
from scancore.support.errors import InputError


@reads_a_graph
def gpu_check(
    source: Callable[[Path], Source],
    graphs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[GRAPH ...]", help="Graphs to time in place of the generated ones."),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="speed|order|billion|scaling", help="Measure only this target, and fail if it is missed."
        ),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Only verify, on small graphs, as under compute-sanitizer.")
    ] = False,
    kernel: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Check only this kernel; may be repeated.")
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the run records go.")
    ] = Path("results/gpu-check"),
    resume: Annotated[
        bool, typer.Option("--resume", help="Measure only the cells that have no current record there.")
    ] = False,
    minutes: Annotated[
        float | None,
        typer.Option(
            metavar="N",
            min=0.01,
            max=10**4,
            help="Stop after this long, and judge what is finished.  [default: 9; none for your own graphs]",
        ),
    ] = None,
    repeats: Annotated[int, typer.Option(metavar="N", min=1, help="Timed runs of each kernel.")] = 3,
    timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            min=1,
            max=10**6,
            help="Stop a run or a cell after this long.  [default: 120; 3600 for large graphs]",
        ),
    ] = None,
    threads: running.ThreadsOption = None,
    gpus: running.GpusOption = 1,
    gpu_memory: running.GpuMemoryOption = None,
    balance: running.BalanceOption = "static",
    emulate: running.EmulateOption = False,
) -> None:
    """Verify every CUDA kernel against the CPU, and time them."""
    from scancore.api.dispatch import AUTO, make_options
    from scancore.bench.gpu_check.graphs import Dataset
    from scancore.bench.gpu_check.steps import GpuCheck

    options, datasets = make_options(AUTO, threads, gpus, gpu_memory, balance, emulate), []
    for path in graphs or []:
        if not path.exists():
            raise InputError(f"there is no file {path}")
        load = partial(source(path).open, threads)
        datasets.append(
            Dataset(path.resolve().name, ("original", "random", "rev_deg"), load, is_generated=False)
        )
    GpuCheck(options, datasets, kernel or [], target, quick, repeats, output, timeout, resume, minutes).run()
