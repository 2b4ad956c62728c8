"""`scancore compare` and `scancore report`: commands that read results and measure nothing."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from scancore.support.errors import InputError

_CANNOT_COMPARE = 2  # not 1, which says that a cell is slower


def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The results folder from before a change.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The results folder from after it.")],
) -> None:
    """Say for each cell whether NEW is faster than OLD, with a 95% interval.

    The exit status is 1 if a cell is slower beyond its interval or has stopped working, and 2 if the
    folders cannot be compared.
    """
    from scancore.report.changes import changes, describe
    from scancore.report.sources import read_results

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
) -> None:
    """Rebuild the tables, plots, CSV files and report page from records alone."""
    from scancore.report.page import write_page
    from scancore.report.plots import write_plots
    from scancore.report.sources import read_reported, side_by_side
    from scancore.report.tables import write_tables
    from scancore.report.timings import write_csvs

    records = side_by_side(map(read_reported, sources))
    output.mkdir(parents=True, exist_ok=True)
    write_csvs(records, output)
    write_tables(records, output / "tables")
    write_plots(records, output / "plots")
    write_page(records, output / "report.html")
    print(f"The report is {output / 'report.html'}. Tables, plots and CSV files are beside it.")
