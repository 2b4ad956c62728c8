"""scancore count and scancore triangles"""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from scancore.cli.options import (
    JsonOption,
    KernelOption,
    OnGpus,
    OverMpi,
    ParamOption,
    ThreadsOption,
    check_outputs,
    run_figures,
    show,
    with_option_groups,
)
from scancore.cli.reading import Source
from scancore.support.errors import InputError
from scancore.support.files import outputs_together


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
    kernel: KernelOption = "auto",
    params: ParamOption = None,
    threads: ThreadsOption = None,
    *,
    on_gpus: OnGpus,
    over_mpi: OverMpi,
    as_json: JsonOption = False,
) -> None:
    """Count the common neighbours of every edge."""
    from scancore.api.counts import check_scores, is_counts_file
    from scancore.api.dispatch import count_with, make_options
    from scancore.formats.write.table import write_table
    from scancore.graph.store import CountedGraph

    outputs = [output, vertex_triangles]
    with over_mpi.start() as world:
        own_threads = world.threads(threads) if world else threads
        options = make_options(kernel, own_threads, *on_gpus, params=params or ())
        score_names = check_scores(scores)
        check_outputs([source.path, over_mpi.topology], outputs, as_json, also=["counts"])
        if is_counts_file(output) and (world or score_names):
            raise InputError(f"a .counts file is written without {'--mpi' if world else '--scores'}")
        read = partial(source.open, threads, keep_weights=is_counts_file(output))
        opened = world.open(read, source.seconds) if world else read()
        if world and isinstance(opened, CountedGraph):  # there is no work to share
            if not world.is_first:
                return
            world = None
        counts = (world.count if world else count_with)(opened, kernel, options)
        source.seconds.update(counts.seconds)
        write = world.write if world else write_table
        if output or vertex_triangles:
            with source.timed("write"), outputs_together():
                if output and is_counts_file(output):
                    counts.write(output)
                elif output:
                    write(counts.batches(score_names), output)
                if vertex_triangles:
                    write([{"vertex": counts.ids, "triangles": counts.vertex_triangles}], vertex_triangles)
        figures = counts.figures() | run_figures(source.seconds, on_gpus.emulate, counts.details)
        if not world or world.is_first:
            show(figures, as_json, outputs)


@with_option_groups
def triangles(
    source: Source,
    kernel: KernelOption = "auto",
    params: ParamOption = None,
    threads: ThreadsOption = None,
    *,
    on_gpus: OnGpus,
    as_json: JsonOption = False,
) -> None:
    """Print the number of triangles, and nothing else."""
    from scancore.api.dispatch import make_options, triangles_with

    options = make_options(kernel, threads, *on_gpus, params=params or ())
    graph = source.open(threads)
    total = triangles_with(graph, kernel, options)
    figures = {
        "vertices": graph.vertices,
        "edges": graph.edges,
        "triangles": total.triangles,
        "kernel": total.kernel,
        "seconds": source.seconds | total.seconds,
    }
    print(json.dumps(figures) if as_json else total.triangles)
