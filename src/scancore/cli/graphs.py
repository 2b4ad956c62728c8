"""scancore info and scancore convert"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from scancore.cli.options import (
    JsonOption,
    ThreadsOption,
    check_outputs,
    show,
    with_option_groups,
)
from scancore.cli.reading import Source
from scancore.support.errors import InputError


@with_option_groups
def info(
    source: Source,
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a graph's size and degrees, and what reading it dropped."""
    opened = source.open(threads)
    degrees = opened.degrees
    figures = {
        "format": opened.notes["format"],
        "vertices": opened.vertices,
        "edges": opened.edges,
        "isolated": int((degrees == 0).sum()),
        "mean_degree": round(2 * opened.edges / max(opened.vertices, 1), 3),
        "max_degree": int(degrees.max(initial=0)),
        "ids": "names" if opened.ids.dtype == object else "integers",
        "loops_dropped": opened.notes.get("loops_dropped", 0),
        "repeats_dropped": opened.notes.get("repeats_dropped", 0),
        "csr_bytes": opened.nbytes,
        "remarks": opened.notes.get("remarks", []),
        "seconds": source.seconds,
    }
    show(figures, as_json, [])


@with_option_groups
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
    lossy: Annotated[
        bool, typer.Option("--lossy", help="Write even what would not be read back as the same graph.")
    ] = False,
    stamp: Annotated[
        str, typer.Option(help="A note that a store keeps; the workflow's digest of its settings.")
    ] = "",
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a graph as a store, an edge list, Matrix Market, GraphML, GML or a ppSCAN folder."""
    from scancore.formats.write import files_written, output_format, write
    from scancore.graph.reorder import ORDERS, reorder

    to, target = output_format(output, to), Path(output)
    if order not in ORDERS:
        raise InputError(f"unknown order {order!r}; choose one of {', '.join(ORDERS)}")
    is_new_folder = to == "ppscan" and not target.exists()
    check_outputs([source.path], [], as_json, others=[target] if is_new_folder else files_written(target, to))
    opened = source.open(threads, keep_weights=True)
    with source.timed("reorder"):
        opened = reorder(opened, order, threads, spill_folder=target.parent)
    if stamp:
        opened = opened.but(notes=opened.notes | {"stamp": stamp})
    with source.timed("write"):
        remarks = write(opened, target, to, isolated_as_loops, lossy)
    for remark in remarks:
        print(f"{target}: {remark}", file=sys.stderr)
    figures = {"format": to, "vertices": opened.vertices, "edges": opened.edges, "seconds": source.seconds}
    show(figures, as_json, [target])
