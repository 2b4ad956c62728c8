"""scancore gpu-check, scancore compare and scancore report: the study's commands outside the workflow."""

import sys
import zipfile
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from scancore.cli.options import (
    OnGpus,
    ThreadsOption,
    with_option_groups,
)
from scancore.cli.reading import Reading, Source
from scancore.support.errors import InputError

_CANNOT_COMPARE = 2  # not 1, which says that a cell is slower
_PARTS = ("csv", "tables", "plots", "page")


@with_option_groups
def gpu_check(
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
    *,
    on_gpus: OnGpus,
    reading: Reading,
) -> None:
    """Verify every CUDA kernel against the CPU, and time them."""
    from scancore.api.dispatch import AUTO, make_options
    from scancore.kernel.params import parse_grid
    from scancore.study.bench.gpu_check import GpuCheck, chosen_variants
    from scancore.study.bench.gpu_check.graphs import Dataset

    options, datasets = make_options(AUTO, threads, *on_gpus), []
    for path in graphs or []:
        if not path.exists():
            raise InputError(f"there is no file {path}")
        load = partial(Source(path, **vars(reading)).open, threads)
        datasets.append(
            Dataset(path.resolve().name, ("original", "random", "rev_deg"), load, is_generated=False)
        )
    variants = chosen_variants(kernel or [], parse_grid(param or []))
    GpuCheck(options, datasets, variants, target, quick, repeats, output, timeout, resume, minutes).run()


def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The results from before a change.")],
    new: Annotated[
        Path | None,
        typer.Argument(
            metavar="[NEW]", help="Those from after it.  [default: OLD, against what it last replaced]"
        ),
    ] = None,
) -> None:
    """Say for each cell whether NEW is faster than OLD, with a 95% interval.

    This compares two runs, so any drift in the machine's speed between them shows as a gain or a loss.
    The exit status is 1 if a cell is slower beyond its interval or has stopped working, and 2 if the
    folders cannot be compared.
    """
    from scancore.study.report.comparisons import changes, describe
    from scancore.study.report.sources import last_replaced, read_results

    try:
        found = changes(read_results(old if new else last_replaced(old)), read_results(new or old))
    except (InputError, OSError) as error:
        print(f"scancore: {error}", file=sys.stderr)
        raise typer.Exit(_CANNOT_COMPARE) from None
    print(describe([change for change in found if new or change.old]))
    raise typer.Exit(int(any(change.is_worse for change in found)))


def report(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="RESULTS...", help="Results folders, folders of records, or bundles."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Where to write.  [default: RESULTS/so-far]"),
    ] = None,
    only: Annotated[
        str | None, typer.Option(metavar="csv|tables|plots|page", help="Write just this part.")
    ] = None,
    baseline: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Compare with this variant. If it is repeated, the first that has a time serves.",
        ),
    ] = None,
    figures: Annotated[
        Path | None,
        typer.Option(metavar="CONFIG", help="A config whose key figures applies.  [default: a bundle's own]"),
    ] = None,
) -> None:
    """Build the tables, plots, CSV files and report page from records alone, during a run too."""
    from scancore.study.report.baselines import choose_baselines
    from scancore.study.report.sources import side_by_side

    if only not in (None, *_PARTS):
        raise InputError(f"--only is one of {', '.join(_PARTS)}, not {only!r}")
    records = side_by_side(map(_reported, sources))
    output = output or (sources[0] if sources[0].is_dir() else Path()) / "so-far"
    if baseline:
        known = dict.fromkeys(record.variant for record in records)
        if unknown := [name for name in baseline if name not in known]:
            raise InputError(f"--baseline: the records have no {unknown[0]}; choose from {', '.join(known)}")
        choose_baselines(records, baseline)
    chosen = _chosen_figures(figures, sources[0])
    output.mkdir(parents=True, exist_ok=True)
    # Each writer is imported only when it is needed, since matplotlib is slow to load.
    if only in (None, "csv"):
        from scancore.study.report.timings import write_csvs

        write_csvs(records, output)
    if only in (None, "tables"):
        from scancore.study.report.tables import write_tables

        write_tables(records, output / "tables", chosen)
    if only in (None, "plots"):
        from scancore.study.report.plots import write_plots

        write_plots(records, output / "plots", chosen)
    if only in (None, "page"):
        from scancore.study.report.page import write_page

        write_page(records, output / "report.html")
    if not only:
        print(f"The report is {output / 'report.html'}. Tables, plots and CSV files are beside it.")


def _chosen_figures(config: Path | None, source: Path) -> Any:
    """The key `figures` of the config, or else of the bundle."""
    from scancore.study.pipeline.config_files import checked, read_file, workflow_home
    from scancore.study.report.figures import Figures

    bundle = zipfile.Path(source) if zipfile.is_zipfile(source) else source
    if config:
        values = read_file(config).values
    elif (bundle / "checksums.yaml").exists():
        import yaml

        values = yaml.safe_load((bundle / "config.yaml").read_bytes())
    else:
        return Figures()
    given = {**read_file(workflow_home() / "config.yaml").values, "figures": values.get("figures", {})}
    return Figures(**checked(given, workflow_home() / "workflow/schemas/config.schema.yaml")["figures"])


def _reported(source: Path) -> list[Any]:
    """A results folder gives the records of its run so far, or else those of its last report."""
    from scancore.study.pipeline.merging import UNFINISHED_PLAN, Study
    from scancore.study.report.sources import read_listing, read_results

    if (source / UNFINISHED_PLAN).is_file():
        study = Study(source / UNFINISHED_PLAN, source)
        return study.with_the_others(study.own_records(so_far=True))
    listing = source if source.suffix == ".jsonl" else max(source.glob("records/*.jsonl"), default=None)
    return read_listing(listing) if listing else read_results(source)
