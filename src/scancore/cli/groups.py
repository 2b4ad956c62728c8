"""What `cluster` and `communities` share: the summary of sizes and hubs, and their further outputs."""

from itertools import groupby
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scancore.cli import running
from scancore.cli.outputs import Paths, check_outputs

if TYPE_CHECKING:
    from scancore.api.grouping import Grouping

OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="TSV, or by its suffix CSV, Parquet, GraphML or GML; - is stdout.",
    ),
]
HubsOption = Annotated[
    Path | None, typer.Option("--hubs", metavar="FILE", help="Also write the groups that each hub joins.")
]
PlotOption = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Draw the result: PNG, PDF or SVG.")
]

_SHOWN = 5


def check(inputs: Paths, output: Path | None, hubs: Path | None, plot: Path | None, as_json: bool) -> None:
    check_outputs(inputs, [output, hubs], as_json, others=[plot], also=("graphml", "gml"))
    if plot:
        from scancore.api.figures import check_plot_path

        check_plot_path(plot)


def finish(
    result: "Grouping",
    figures: dict[str, Any],
    as_json: bool,
    output: Path | None,
    hubs: Path | None,
    plot: Path | None,
) -> None:
    from scancore.formats.table import write_table

    if hubs:
        write_table(result.hub_batches(), hubs)
    if plot:
        result.plot(plot)
    sizes = list(result.sizes.values())
    summary = {
        "largest": sizes[:_SHOWN],
        "median": median_low(sizes or [0]),
        "smallest": min(sizes, default=0),
    }
    text = "" if as_json or not sizes else _describe(result, summary, figures["hubs"])
    running.show(figures | {"sizes": summary}, as_json, [output, hubs], text)


def _describe(result: "Grouping", sizes: dict[str, Any], hubs: int) -> str:
    largest = ", ".join(f"{size:,}" for size in sizes["largest"])
    lines = [
        "",
        "",
        f"The largest have {largest} vertices. The median is {sizes['median']:,}, the least "
        f"{sizes['smallest']:,}.",
    ]
    rows = zip(*(column.tolist() for column in next(result.hub_batches(_SHOWN)).values()), strict=True)
    for hub, links in groupby(rows, lambda row: row[0]):
        groups = [str(group) for _, group in links]
        more = f" and {len(groups) - _SHOWN} more" * (len(groups) > _SHOWN)
        lines.append(f"The hub {hub} joins {', '.join(groups[:_SHOWN])}{more}.")
    return "\n".join(lines + ["--hubs FILE lists every hub."] * (hubs > _SHOWN))
