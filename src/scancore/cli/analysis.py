"""scancore communities, truss, coreness and similar"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scancore.cli import clustering
from scancore.cli.options import (
    JsonOption,
    OutputOption,
    Running,
    ThreadsOption,
    check_outputs,
    show,
    with_option_groups,
    write_outputs,
)
from scancore.cli.reading import Source, input_path

if TYPE_CHECKING:
    from scancore.api.communities import Communities
    from scancore.api.counts import Counts
    from scancore.api.result import Result

_FEW_EDGES = 1 << 16  # up to here, the levels take a moment, so the summary lists them


@with_option_groups
def communities(
    source: Source,
    output: clustering.GroupsOutputOption = None,
    groups: Annotated[
        int | None, typer.Option(metavar="K", help="Make K communities.  [default: the number is chosen]")
    ] = None,
    level: Annotated[
        int | None,
        typer.Option(metavar="N", help="Take this level, from 0 for the coarsest, as in --levels."),
    ] = None,
    levels: Annotated[
        bool, typer.Option("--levels", help="Add a column for each level, from the coarsest to the finest.")
    ] = False,
    summary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a row for each community.")
    ] = None,
    hubs: clustering.HubsOption = None,
    plot: clustering.PlotOption = None,
    *,
    running: Running,
    as_json: JsonOption = False,
) -> None:
    """Find communities, hubs and outliers, with no parameter to choose."""
    from scancore.analysis.strengths import require_strengths
    from scancore.api.communities import check_scale

    check_scale(groups, level)
    clustering.check([source.path], tables := [output, hubs, summary], plot, as_json)
    counted = _count(source, running, keep_weights=True)
    require_strengths(counted.graph, counted.entry_counts)  # here, its message names the flags
    result = counted.communities(groups, level)
    listed = {}
    if levels:
        with source.timed("levels"):
            listed = {"levels": [one.communities for one in result.levels], "level": result.level}
    writers = {
        output: partial(result.write, levels=levels),
        hubs: result.write_hubs,
        plot: result.plot,
        summary: lambda path: result.write_rows([result.summary_batch()], path),
    }
    figures = write_outputs(result, source, writers)
    rounded = {name: round(value, 3) for name, value in figures.items() if name.endswith("modularity")}
    figures |= listed if as_json else rounded
    lists_levels = bool(levels or groups) or level is not None or result.edges <= _FEW_EDGES
    clustering.sum_up(result, figures, as_json, tables, lambda: _describe(result, lists_levels))


def _describe(result: "Communities", lists_levels: bool) -> list[str]:
    names, hubs = result.names(clustering.SHOWN), next(result.hub_batches(clustering.SHOWN))
    lines = [f"By their best-connected members, they are {', '.join(map(str, names))}."]
    if shares := dict(zip(hubs["hub"].tolist(), hubs["participation"], strict=True)):
        first = ", ".join(f"{hub} ({share:.2f})" for hub, share in shares.items())
        lines.append(
            f"These bridge communities most, by their participation: {first}. --hubs FILE ranks them all."
        )
    if not lists_levels:
        lines.append("There are coarser and finer levels: --levels lists them, and --level N takes one.")
    elif len(result.levels) > 1:
        counts = [one.communities for one in result.levels]
        listed = ", ".join(f"{count:,}" for count in counts)
        lines.append(f"From coarser to finer, levels 0 to {len(counts) - 1} have {listed} communities.")
        other = next((level for level, count in enumerate(counts) if count > 1 and level != result.level), 0)
        lines.append(
            f"This is level {result.level}. --level N takes another: --level {other} gives {counts[other]:,}."
        )
    return [*lines, "--groups K makes exactly K communities."]


@with_option_groups
def truss(
    source: Source,
    output: OutputOption = None,
    *,
    running: Running,
    as_json: JsonOption = False,
) -> None:
    """Find every edge's trussness."""
    check_outputs([source.path], [output], as_json)
    _finish(_count(source, running).truss(), source, output, as_json)


@with_option_groups
def coreness(
    source: Source, output: OutputOption = None, threads: ThreadsOption = None, as_json: JsonOption = False
) -> None:
    """Find every vertex's k-core number, which has nothing to do with SCAN's cores."""
    from scancore.api.coreness import Coreness

    check_outputs([source.path], [output], as_json)
    _finish(Coreness.of(source.open(threads)), source, output, as_json)


@with_option_groups
def similar(
    source: Source,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these pairs, edges or not.")
    ] = None,
    top: Annotated[int | None, typer.Option(metavar="K", help="Find each vertex's K best partners.")] = None,
    best: Annotated[
        int | None, typer.Option(metavar="N", help="Find the N best pairs of the whole graph.")
    ] = None,
    score: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="jaccard, common, adamic-adar or resource-allocation.  [default: jaccard]"
        ),
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="Leave out the pairs that are edges.")] = False,
    kind: Annotated[
        str | None, typer.Option(metavar="NAME", help="In a two-mode graph, only the pairs of this kind.")
    ] = None,
    unknown: Annotated[
        str, typer.Option(metavar="refuse|zero", help="What to do with a pair whose vertex the graph lacks.")
    ] = "refuse",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="TSV, CSV or Parquet.  [default: stdout, unless --json]"
        ),
    ] = None,
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score given pairs of vertices, or find the most similar ones, to predict links or to recommend."""
    from scancore.api.similar import Similar, Wanted
    from scancore.support.parallel import thread_count

    wanted = Wanted(pairs := pairs and input_path(pairs), top, best, score, new, kind, unknown)
    output = output or (None if as_json else Path("-"))
    check_outputs([source.path, pairs], [output], as_json)
    result = Similar.of(source.open(threads), wanted, thread_count(threads))
    _finish(result, source, output, as_json)


def _count(source: Source, running: Running, keep_weights: bool = False) -> "Counts":
    from scancore.api.dispatch import count_with

    options = running.options()
    return count_with(source.open(running.threads, keep_weights), running.kernel, options)


def _finish(result: "Result", source: Source, output: Path | None, as_json: bool) -> None:
    show(write_outputs(result, source, {output: result.write}), as_json, [output])
