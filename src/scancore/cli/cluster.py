"""scancore cluster"""

import sys
from functools import partial
from typing import Annotated

import typer

from scancore.cli import groups, ranks, running
from scancore.cli.reading import Source, reads_a_graph


@reads_a_graph
def cluster(
    source: Source,
    eps: Annotated[str, typer.Option(metavar="DECIMAL", help="The least similarity, in (0, 1].")] = "0.2",
    mu: Annotated[int, typer.Option(metavar="N", help="The similar neighbours that make a core.")] = 5,
    output: groups.OutputOption = None,
    hubs: groups.HubsOption = None,
    plot: groups.PlotOption = None,
    to: Annotated[str, typer.Option(metavar="table|ppscan", help="The layout of the output.")] = "table",
    kernel: running.KernelOption = "auto",
    threads: running.ThreadsOption = None,
    gpus: running.GpusOption = 1,
    gpu_memory: running.GpuMemoryOption = None,
    balance: running.BalanceOption = "static",
    emulate: running.EmulateOption = False,
    mpi: ranks.MpiOption = False,
    tree: ranks.TreeOption = None,
    topology: ranks.TopologyOption = None,
    uplinks: ranks.UplinksOption = None,
    routing: ranks.RoutingOption = None,
    alltoall: ranks.AlltoallOption = None,
    allgather: ranks.AllgatherOption = None,
    as_json: running.JsonOption = False,
) -> None:
    """Find SCAN's clusters, with their cores and borders, and the hubs and outliers."""
    from scancore.api.clustering import check_layout
    from scancore.api.dispatch import cluster_with, make_options
    from scancore.kernel.contract import timed
    from scancore.kernel.rule import CoreRule

    seconds = dict[str, float]()
    with ranks.start(mpi, tree, topology, uplinks, routing, alltoall, allgather) as world:
        rule, layout = CoreRule.parse(eps, mu), check_layout(to)
        own_threads = world.threads(threads) if world else threads
        options = make_options(kernel, own_threads, gpus, gpu_memory, balance, emulate, clustering=True)
        groups.check([source.path, topology], output, hubs, plot, as_json)
        with timed(seconds, "read"):
            read = partial(source.open, threads)
            opened = world.open(read) if world else read()
        clustering = (world.cluster if world else cluster_with)(opened, kernel, options, rule)
        seconds |= clustering.seconds
        if not world or world.is_first:
            if output:
                with timed(seconds, "write"):
                    clustering.write(output, layout)
            figures = clustering.figures() | running.run_figures(seconds, emulate, clustering.details)
            groups.finish(clustering, figures, as_json, output, hubs, plot)
            if clustering.advice:
                print(f"{source.path}: {clustering.advice}", file=sys.stderr)
