"""scancore cluster and scancore sweep"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scancore.cli.options import (
    JsonOption,
    OnGpus,
    OutputOption,
    OverMpi,
    Paths,
    Running,
    check_outputs,
    run_figures,
    show,
    with_option_groups,
    write_outputs,
)
from scancore.cli.reading import Source
from scancore.formats.registry import MARKUP, format_promised_by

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
    *,
    running: Running,
    on_gpus: OnGpus,
    over_mpi: OverMpi,
    as_json: JsonOption = False,
) -> None:
    """Find SCAN's clusters, with their cores and borders, and the hubs and outliers."""
    from scancore.analysis.strengths import refuse_full_matrix
    from scancore.api.clustering import check_layout
    from scancore.api.dispatch import cluster_with
    from scancore.kernel.rule import CoreRule

    with over_mpi.start() as world:
        rule = CoreRule.parse(eps, mu)
        check_layout(to)
        options = running.options(on_gpus, world, clustering=True)
        check([source.path, over_mpi.topology], [output, hubs], plot, as_json)
        read = partial(
            source.open, running.threads, format_promised_by(output or "") in MARKUP, refuse_full_matrix
        )
        opened = world.open(read, source.seconds) if world else read()
        clustering = (world.cluster if world else cluster_with)(opened, running.kernel, options, rule)
        if not world or world.is_first:
            writers = {
                output: partial(clustering.write, to=to),
                hubs: clustering.write_hubs,
                plot: clustering.plot,
            }
            figures = write_outputs(clustering, source, writers) | run_figures(
                on_gpus.emulate, clustering.details
            )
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
    *,
    running: Running,
    on_gpus: OnGpus,
    as_json: JsonOption = False,
) -> None:
    """Count once, cluster at every (eps, mu) of a grid, and suggest one."""
    from scancore.analysis.strengths import refuse_full_matrix
    from scancore.api.dispatch import count_with
    from scancore.api.sweep import parse_grid

    grid = parse_grid(_items(eps), [int(item) if item.isdecimal() else item for item in _items(mu)])  # type: ignore[misc]
    options = running.options(on_gpus)
    check([source.path], [output], plot, as_json, also=())
    counts = count_with(source.open(running.threads, check=refuse_full_matrix), running.kernel, options)
    result = counts.sweep(*grid)
    figures = write_outputs(result, source, {output: result.write, plot: result.plot})
    figures |= run_figures(on_gpus.emulate, counts.details)
    show(figures, as_json, [output], _table(result))


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _table(result: "Sweep") -> str:
    lines = ["", "", "    eps     mu   clusters      cores   coverage modularity"]
    for point in result.points:
        counts = f"{point.eps:>7g}{point.mu:>7}{point.clusters:>11,}{point.cores:>11,}"
        lines.append(f"{counts}{point.coverage:>11.3f}{point.modularity:>z11.3f}")
    advice = "No setting gives a cluster; try a lower eps or mu."
    if best := result.suggested:
        advice = f"Suggested, for the highest modularity: --eps {best.eps} --mu {best.mu}"
    return "\n".join([*lines, "", advice])


def check(inputs: Paths, tables: Paths, plot: Path | None, as_json: bool, also: Any = MARKUP) -> None:
    check_outputs(inputs, tables, as_json, [plot], also)
    if plot:
        from scancore.api.plots import check_plot_path

        check_plot_path(plot)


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
    for hub, groups in result.first_hub_links(SHOWN).items():
        more = f" and {len(groups) - SHOWN} more" if len(groups) > SHOWN else ""
        lines.append(f"The hub {hub} joins {', '.join(map(str, groups[:SHOWN]))}{more}.")
    return lines + (["--hubs FILE lists every hub."] if result.hubs > SHOWN else [])
