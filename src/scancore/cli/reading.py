"""The arguments that name a graph, shared by every command that reads one."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from scancore.graph.csr import Graph

GraphArgument = Annotated[
    Path, typer.Argument(metavar="GRAPH", help="A graph file or a ppSCAN folder.", show_default=False)
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="FORMAT",
        help="Override the detected format: edges, parquet, mtx, metis, ppscan, bvgraph or store. "
        "To edges, add any of -header, -no-header, -names, -tab, -comma, -semicolon, -pipe and -space.",
    ),
]
ColumnsOption = Annotated[
    str | None,
    typer.Option(
        "--columns",
        metavar="A,B",
        help="The two columns that hold an edge's ends, by name or by number from 1.",
    ),
]


def open_graph(path: Path, format: str | None, columns: str | None, threads: int | None) -> "Graph":
    """Read a graph, and say on stderr what the reader dropped or had to assume."""
    from scancore.formats.read import read

    graph = read(path, format, columns, threads=threads)
    loops, repeats = graph.notes.get("loops_dropped", 0), graph.notes.get("repeats_dropped", 0)
    remarks = list(graph.notes.get("remarks", []))
    if (loops or repeats) and graph.notes["format"] != "store":
        remarks.append(f"dropped {loops} loops and {repeats} repeats (counting reversed arcs)")
    for remark in remarks:
        print(f"{path}: {remark}", file=sys.stderr)
    return graph
