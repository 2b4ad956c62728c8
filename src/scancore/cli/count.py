"""scancore count and scancore triangles"""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from scancore.cli.options import (
    JsonOption,
    OnGpus,
    OverMpi,
    Running,
    check_outputs,
    run_figures,
    show,
    with_option_groups,
    write_outputs,
)
from scancore.cli.reading import Source
from scancore.support.errors import InputError


@with_option_groups
def count(
    source: Source,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="TSV, CSV or Parquet, or NAME.counts to save the graph with its counts.",
        ),
    ] = None,
    scores: Annotated[
        str, typer.Option(metavar="NAMES", help="Columns to add: similarity, jaccard or both, with a comma.")
    ] = "",
    vertex_triangles: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the triangles at each vertex.")
    ] = None,
    *,
    running: Running,
    on_gpus: OnGpus,
    over_mpi: OverMpi,
    as_json: JsonOption = False,
) -> None:
    """Count the common neighbours of every edge."""
    from scancore.api.counts import check_scores, is_counts_file
    from scancore.api.dispatch import count_with
    from scancore.graph.store import CountedGraph

    outputs = [output, vertex_triangles]
    with over_mpi.start() as world:
        options = running.options(on_gpus, world)
        score_names = check_scores(scores)
        check_outputs([source.path, over_mpi.topology], outputs, as_json, also=["counts"])
        if is_counts_file(output) and (world or score_names):
            raise InputError(f"a .counts file is written without {'--mpi' if world else '--scores'}")
        read = partial(source.open, running.threads, keep_weights=is_counts_file(output))
        opened = world.open(read, source.seconds) if world else read()
        if world and isinstance(opened, CountedGraph):  # there is no work to share
            if not world.is_first:
                return
            world = None
        counts = (world.count if world else count_with)(opened, running.kernel, options)

        def write_triangles(path: Path) -> None:
            counts.write_rows([{"vertex": counts.ids, "triangles": counts.vertex_triangles}], path)

        writers = {output: partial(counts.write, scores=score_names), vertex_triangles: write_triangles}
        figures = write_outputs(counts, source, writers) | run_figures(on_gpus.emulate, counts.details)
        if not world or world.is_first:
            show(figures, as_json, outputs)


@with_option_groups
def triangles(
    source: Source,
    *,
    running: Running,
    on_gpus: OnGpus,
    as_json: JsonOption = False,
) -> None:
    """Print the number of triangles, and nothing else."""
    from scancore.api.dispatch import triangles_with

    options = running.options(on_gpus)
    graph = source.open(running.threads)
    total = triangles_with(graph, running.kernel, options)
    figures = {
        "vertices": graph.vertices,
        "edges": graph.edges,
        "triangles": total.triangles,
        "kernel": total.kernel,
        "seconds": source.seconds | total.seconds,
    }
    print(json.dumps(figures) if as_json else total.triangles)
