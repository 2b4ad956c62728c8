"""scancore count"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from scancore.cli.options import (
    AllgatherOption,
    AlltoallOption,
    BalanceOption,
    EmulateOption,
    GpuMemoryOption,
    GpusOption,
    JsonOption,
    KernelOption,
    MpiOption,
    ParamOption,
    RoutingOption,
    ThreadsOption,
    TopologyOption,
    TreeOption,
    UplinksOption,
    check_outputs,
    run_figures,
    show,
    start,
)
from scancore.cli.reading import Source, reads_a_graph
from scancore.support.errors import InputError
from scancore.support.files import outputs_together


@reads_a_graph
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
    gpus: GpusOption = 1,
    gpu_memory: GpuMemoryOption = None,
    balance: BalanceOption = "static",
    emulate: EmulateOption = False,
    mpi: MpiOption = False,
    tree: TreeOption = None,
    topology: TopologyOption = None,
    uplinks: UplinksOption = None,
    routing: RoutingOption = None,
    alltoall: AlltoallOption = None,
    allgather: AllgatherOption = None,
    as_json: JsonOption = False,
) -> None:
    """Count the common neighbours of every edge."""
    from scancore.api.counts import check_scores, is_counts_file
    from scancore.api.dispatch import count_with, make_options
    from scancore.formats.write.table import write_table
    from scancore.graph.store import CountedGraph
    from scancore.kernel.contract import timed

    outputs, seconds = [output, vertex_triangles], dict[str, float]()
    with start(mpi, tree, topology, uplinks, routing, alltoall, allgather) as world:
        own_threads = world.threads(threads) if world else threads
        options = make_options(kernel, own_threads, gpus, gpu_memory, balance, emulate, params=params or ())
        score_names = check_scores(scores)
        check_outputs([source.path, topology], outputs, as_json, also=["counts"])
        if is_counts_file(output) and (world or score_names):
            raise InputError(f"a .counts file is written without {'--mpi' if world else '--scores'}")
        with timed(seconds, "read"):
            read = partial(source.open, threads, keep_weights=is_counts_file(output))
            opened = world.open(read) if world else read()
        if world and isinstance(opened, CountedGraph):  # there is no work to share
            if not world.is_first:
                return
            world = None
        counts = (world.count if world else count_with)(opened, kernel, options)
        seconds |= counts.seconds
        write = world.write if world else write_table
        if output or vertex_triangles:
            with timed(seconds, "write"), outputs_together():
                if output and is_counts_file(output):
                    counts.write(output)
                elif output:
                    write(counts.batches(score_names), output)
                if vertex_triangles:
                    write([{"vertex": counts.ids, "triangles": counts.vertex_triangles}], vertex_triangles)
        figures = counts.figures() | run_figures(seconds, emulate, counts.details)
        if not world or world.is_first:
            show(figures, as_json, outputs)
