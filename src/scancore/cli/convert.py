"""scancore convert"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from scancore.cli import running
from scancore.cli.outputs import check_outputs
from scancore.cli.reading import Source, reads_a_graph
from scancore.support.errors import InputError


@reads_a_graph
def convert(
    source: Source,
    output: Annotated[str, typer.Argument(metavar="OUT", help="A file, a folder/ or - for stdout.")],
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="store, edges, csv, parquet, mtx, graphml, gml or ppscan.  "
            "[default: by OUT's suffix, else store]",
        ),
    ] = None,
    order: Annotated[
        str,
        typer.Option("--order", metavar="ORDER", help="original, rev_deg (by descending degree) or random."),
    ] = "original",
    isolated_as_loops: Annotated[
        bool, typer.Option("--isolated-as-loops", help="In an edge list, keep isolated vertices as loops.")
    ] = False,
    threads: running.ThreadsOption = None,
    as_json: running.JsonOption = False,
) -> None:
    """Write a graph as a store, an edge list, Matrix Market, GraphML, GML or a ppSCAN folder."""
    from scancore.formats.write import files_written, output_format, write
    from scancore.graph.reorder import ORDERS, reorder
    from scancore.kernel.contract import timed

    to, target, seconds = output_format(output, to), Path(output), dict[str, float]()
    if order not in ORDERS:
        raise InputError(f"unknown order {order!r}; choose one of {', '.join(ORDERS)}")
    is_new_folder = to == "ppscan" and not target.exists()
    check_outputs([source.path], [], as_json, others=[target] if is_new_folder else files_written(target, to))
    with timed(seconds, "read"):
        opened = source.open(threads)
    with timed(seconds, "reorder"):
        opened = reorder(opened, order, threads, spill_folder=target.parent)
    with timed(seconds, "write"):
        remarks = write(opened, target, to, isolated_as_loops)
    for remark in remarks:
        print(f"{target}: {remark}", file=sys.stderr)
    figures = {"format": to, "vertices": opened.vertices, "edges": opened.edges, "seconds": seconds}
    running.show(figures, as_json, [target])
