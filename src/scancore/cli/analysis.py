"""scancore communities, scancore truss and scancore similar"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scancore.cli import clustering
from scancore.cli.options import JsonOption, KernelOption, OutputOption, ThreadsOption, check_outputs, show
from scancore.cli.reading import Source, input_path, reads_a_graph
from scancore.support.files import outputs_together

if TYPE_CHECKING:
    from scancore.api.counts import Counts
    from scancore.api.result import Result


@reads_a_graph
def communities(
    source: Source,
    output: clustering.GroupsOutputOption = None,
    hubs: clustering.HubsOption = None,
    plot: clustering.PlotOption = None,
    kernel: KernelOption = "auto",
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find communities, hubs and outliers, with no parameter to choose."""
    clustering.check([source.path], output, hubs, plot, as_json)
    result = _count(source, kernel, threads, seconds := dict[str, float](), for_groups=True).communities()
    with outputs_together():
        figures = _write(result, output, seconds)
        clustering.write_further(result, hubs, plot)
    figures["modularity"] = result.modularity if as_json else round(result.modularity, 3)
    clustering.sum_up(result, figures, as_json, [output, hubs])


@reads_a_graph
def truss(
    source: Source,
    output: OutputOption = None,
    kernel: KernelOption = "auto",
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find every edge's trussness."""
    check_outputs([source.path], [output], as_json)
    result = _count(source, kernel, threads, seconds := dict[str, float]()).truss()
    show(_write(result, output, seconds), as_json, [output])


@reads_a_graph
def similar(
    source: Source,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these pairs, edges or not.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="K", help="Find each vertex's K highest Jaccard scores.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="TSV, CSV or Parquet.  [default: stdout, unless --json]"
        ),
    ] = None,
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score given pairs of vertices, or find each vertex's most similar ones."""
    from scancore.api import functions
    from scancore.api.similar import check_choice
    from scancore.kernel.contract import timed

    check_choice(pairs := pairs and input_path(pairs), top)
    output = output or (None if as_json else Path("-"))
    check_outputs([source.path, pairs], [output], as_json)
    with timed(seconds := dict[str, float](), "read"):
        graph = source.open(threads)
    show(_write(functions.similar(graph, pairs, top, threads), output, seconds), as_json, [output])


def _count(
    source: Source, kernel: str, threads: int | None, seconds: dict[str, float], for_groups: bool = False
) -> "Counts":
    from scancore.api.dispatch import count_with, make_options
    from scancore.kernel.contract import timed

    options = make_options(kernel, threads)
    with timed(seconds, "read"):
        graph = source.open(threads, for_groups=for_groups)
    return count_with(graph, kernel, options)


def _write(result: "Result", output: Path | None, seconds: dict[str, float]) -> dict[str, Any]:
    """Return the figures, with all the phases."""
    from scancore.kernel.contract import timed

    figures = result.figures()
    seconds = seconds | figures["seconds"]
    if output:
        with timed(seconds, "write"):
            result.write(output)
    return figures | {"seconds": seconds}
