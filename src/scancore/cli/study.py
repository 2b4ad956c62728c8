"""scancore gpu-check, scancore compare and scancore report: the study's commands outside the workflow."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from scancore.cli.options import BalanceOption, EmulateOption, GpuMemoryOption, GpusOption, ThreadsOption
from scancore.cli.reading import Source, reads_a_graph
from scancore.support.errors import InputError

_CANNOT_COMPARE = 2  # not 1, which says that a cell is slower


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
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Check only this kernel, or your own FILE.py:NAME; may be repeated."
        ),
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=A,B", help="Try each value, with cuda-pivot or each --kernel; may be repeated."
        ),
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
    threads: ThreadsOption = None,
    gpus: GpusOption = 1,
    gpu_memory: GpuMemoryOption = None,
    balance: BalanceOption = "static",
    emulate: EmulateOption = False,
) -> None:
    """Verify every CUDA kernel against the CPU, and time them."""
    from scancore.api.dispatch import AUTO, make_options
    from scancore.kernel.params import parse_grid
    from scancore.study.bench.gpu_check import GpuCheck, chosen_variants
    from scancore.study.bench.gpu_check.graphs import Dataset

    options, datasets = make_options(AUTO, threads, gpus, gpu_memory, balance, emulate), []
    for path in graphs or []:
        if not path.exists():
            raise InputError(f"there is no file {path}")
        load = partial(source(path).open, threads)
        datasets.append(
            Dataset(path.resolve().name, ("original", "random", "rev_deg"), load, is_generated=False)
        )
    variants = chosen_variants(kernel or [], parse_grid(param or []))
    GpuCheck(options, datasets, variants, target, quick, repeats, output, timeout, resume, minutes).run()


def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The results folder from before a change.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The results folder from after it.")],
) -> None:
    """Say for each cell whether NEW is faster than OLD, with a 95% interval.

    This compares two runs, so any drift in the machine's speed between them shows as a gain or a loss.
    The exit status is 1 if a cell is slower beyond its interval or has stopped working, and 2 if the
    folders cannot be compared.
    """
    from scancore.study.report.comparisons import changes, describe
    from scancore.study.report.sources import read_results

    try:
        found = changes(read_results(old), read_results(new))
    except (InputError, OSError) as error:
        print(f"scancore: {error}", file=sys.stderr)
        raise typer.Exit(_CANNOT_COMPARE) from None
    print(describe(found))
    raise typer.Exit(int(any(change.is_worse for change in found)))


def report(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="RESULTS...", help="Results folders, folders of records, or bundles."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to write.")],
    baseline: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Compare with this variant. If it is repeated, the first that has a time serves.",
        ),
    ] = None,
) -> None:
    """Rebuild the tables, plots, CSV files and report page from records alone."""
    from scancore.study.report.baselines import choose_baselines
    from scancore.study.report.page import write_page
    from scancore.study.report.plots import write_plots
    from scancore.study.report.sources import read_reported, side_by_side
    from scancore.study.report.tables import write_tables
    from scancore.study.report.timings import write_csvs

    records = side_by_side(map(read_reported, sources))
    if baseline:
        known = dict.fromkeys(record.variant for record in records)
        if unknown := [name for name in baseline if name not in known]:
            raise InputError(f"--baseline: the records have no {unknown[0]}; choose from {', '.join(known)}")
        choose_baselines(records, baseline)
    output.mkdir(parents=True, exist_ok=True)
    write_csvs(records, output)
    write_tables(records, output / "tables")
    write_plots(records, output / "plots")
    write_page(records, output / "report.html")
    print(f"The report is {output / 'report.html'}. Tables, plots and CSV files are beside it.")
