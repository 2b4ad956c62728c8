"""scancore cluster and scancore sweep"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scancore.cli.options import (
    JsonOption,
    KernelOption,
    OnGpus,
    OutputOption,
    OverMpi,
    ParamOption,
    Paths,
    ThreadsOption,
    check_outputs,
    run_figures,
    show,
    with_option_groups,
)
from scancore.cli.reading import Source
from scancore.formats.registry import MARKUP, format_promised_by
from scancore.support.files import outputs_together

if TYPE_CHECKING:
    from scancore.api.grouping import Grouping
    from scancore.api.sweep import Sweep

GroupsOutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="TSV, or by its suffix CSV, Parquet, GraphML or GML; - is stdout.",
    ),
]
HubsOption = Annotated[
    Path | None, typer.Option("--hubs", metavar="FILE", help="Also write the vertices that bridge groups.")
]
PlotOption = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Draw the result: PNG, PDF or SVG.")
]

SHOWN = 5


@with_option_groups
def cluster(
    source: Source,
    eps: Annotated[str, typer.Option(metavar="DECIMAL", help="The least similarity, in (0, 1].")] = "0.2",
    mu: Annotated[int, typer.Option(metavar="N", help="The similar neighbours that make a core.")] = 5,
    output: GroupsOutputOption = None,
    hubs: HubsOption = None,
    plot: PlotOption = None,
    to: Annotated[str, typer.Option(metavar="table|ppscan", help="The layout of the output.")] = "table",
    kernel: KernelOption = "auto",
    params: ParamOption = None,
    threads: ThreadsOption = None,
    *,
    on_gpus: OnGpus,
    over_mpi: OverMpi,
    as_json: JsonOption = False,
) -> None:
    """Find SCAN's clusters, with their cores and borders, and the hubs and outliers."""
    from scancore.analysis.strengths import refuse_full_matrix
    from scancore.api.clustering import check_layout
    from scancore.api.dispatch import cluster_with, make_options
    from scancore.kernel.rule import CoreRule

    with over_mpi.start() as world:
        rule, layout = CoreRule.parse(eps, mu), check_layout(to)
        own_threads = world.threads(threads) if world else threads
        options = make_options(kernel, own_threads, *on_gpus, clustering=True, params=params or ())
        check([source.path, over_mpi.topology], [output, hubs], plot, as_json)
        read = partial(source.open, threads, format_promised_by(output or "") in MARKUP, refuse_full_matrix)
        opened = world.open(read, source.seconds) if world else read()
        clustering = (world.cluster if world else cluster_with)(opened, kernel, options, rule)
        source.seconds.update(clustering.seconds)
        if not world or world.is_first:
            with outputs_together():
                if output:
                    with source.timed("write"):
                        clustering.write(output, layout)
                write_further(clustering, hubs, plot)
            figures = clustering.figures() | run_figures(source.seconds, on_gpus.emulate, clustering.details)
            sum_up(clustering, figures, as_json, [output, hubs], partial(_hub_lines, clustering))
            if clustering.advice:
                print(f"{source.path}: {clustering.advice}", file=sys.stderr)


@with_option_groups
def sweep(
    source: Source,
    eps: Annotated[
        str, typer.Option(metavar="A,B,...", help="Values of eps.")
    ] = "0.2,0.3,0.4,0.5,0.6,0.7,0.8",
    mu: Annotated[str, typer.Option(metavar="A,B,...", help="Values of mu.")] = "2,5,10",
    output: OutputOption = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw heat maps: PNG, PDF or SVG.")
    ] = None,
    kernel: KernelOption = "auto",
    threads: ThreadsOption = None,
    *,
    on_gpus: OnGpus,
    as_json: JsonOption = False,
) -> None:
    """Count once, cluster at every (eps, mu) of a grid, and suggest one."""
    from scancore.analysis.strengths import refuse_full_matrix
    from scancore.api.dispatch import count_with, make_options
    from scancore.api.sweep import parse_grid

    grid = parse_grid(_items(eps), [int(item) if item.isdecimal() else item for item in _items(mu)])  # type: ignore[misc]
    options = make_options(kernel, threads, *on_gpus)
    check([source.path], [output], plot, as_json, also=())
    counts = count_with(source.open(threads, check=refuse_full_matrix), kernel, options)
    result = counts.sweep_over(grid)
    with outputs_together():
        if output:
            result.write(output)
        if plot:
            result.plot(plot)
    figures = result.figures() | run_figures(source.seconds | result.seconds, on_gpus.emulate, counts.details)
    show(figures, as_json, [output], _table(result))


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _table(result: "Sweep") -> str:
    lines = ["", "", "    eps     mu   clusters      cores   coverage modularity"]
    for point in result.points:
        counts = f"{point.eps:>7g}{point.mu:>7}{point.clusters:>11,}{point.cores:>11,}"
        lines.append(f"{counts}{point.coverage:>11.3f}{point.modularity:>z11.3f}")
    if best := result.suggested:
        return "\n".join(
            [*lines, "", f"Suggested, for the highest modularity: --eps {best.eps} --mu {best.mu}"]
        )
    return "\n".join([*lines, "", "No setting gives a cluster; try a lower eps or mu."])


def check(inputs: Paths, tables: Paths, plot: Path | None, as_json: bool, also: Any = MARKUP) -> None:
    check_outputs(inputs, tables, as_json, [plot], also)
    if plot:
        from scancore.api.plots import check_plot_path

        check_plot_path(plot)


def write_further(result: "Grouping", hubs: Path | None, plot: Path | None) -> None:
    from scancore.formats.write.table import write_table

    if hubs:
        write_table(result.hub_batches(), hubs)
    if plot:
        result.plot(plot)


def sum_up(
    result: "Grouping",
    figures: dict[str, Any],
    as_json: bool,
    outputs: list[Path | None],
    more: Callable[[], list[str]],
) -> None:
    sizes = list(result.sizes.values())
    summary = {
        "largest": sizes[:SHOWN],
        "median": median_low(sizes or [0]),
        "smallest": min(sizes, default=0),
    }
    lines = []
    if sizes and not as_json:
        largest = ", ".join(f"{size:,}" for size in sizes[:SHOWN])
        rest = f"The median is {summary['median']:,}, the least {sizes[-1]:,}."
        lines = ["", "", f"The largest have {largest} vertices. {rest}", *more()]
    show(figures | {"sizes": summary}, as_json, outputs, "\n".join(lines))


def _hub_lines(result: "Grouping") -> list[str]:
    lines = []
    rows = zip(*(column.tolist() for column in next(result.hub_batches(SHOWN)).values()), strict=True)
    for hub, links in groupby(rows, lambda row: row[0]):
        groups = [str(group) for _, group in links]
        more = f" and {len(groups) - SHOWN} more" if len(groups) > SHOWN else ""
        lines.append(f"The hub {hub} joins {', '.join(groups[:SHOWN])}{more}.")
    return lines + (["--hubs FILE lists every hub."] if result.hubs > SHOWN else [])
