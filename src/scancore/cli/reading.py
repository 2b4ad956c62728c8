"""The arguments that name a graph, shared by every command that reads one."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scancore.formats.registry import FORMATS, MAPPED
from scancore.support.caching import cached_property

if TYPE_CHECKING:
    from scancore.graph.csr import Graph


@dataclass(frozen=True, kw_only=True)
class Reading:
    """Its fields are the command line's, and those of `scancore.read`."""

    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help=f"Override the detected format: {', '.join(FORMATS)}. To the first three, add any of "
            "-names, -comments, -tab, -comma, -semicolon, -pipe and -space. With adjlist-from-0 or -from-1, "
            "row i lists the neighbours of vertex i.",
        ),
    ] = None
    columns: Annotated[
        str | None,
        typer.Option(
            "--columns",
            metavar="A,B",
            help="The two columns that hold an edge's ends, by name or by number from 1.",
        ),
    ] = None
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header", help="Whether a table's first row is a header.", show_default=False
        ),
    ] = None
    member: Annotated[
        str | None,
        typer.Option(
            "--member", metavar="NAME", help="The file of an archive, the sheet or the array to read."
        ),
    ] = None
    min_weight: Annotated[
        float | None,
        typer.Option("--min-weight", metavar="X", help="Keep only the edges whose weight is at least X."),
    ] = None
    weight: Annotated[
        str | None,
        typer.Option("--weight", metavar="COLUMN", help="The column or attribute that holds the weights."),
    ] = None
    weights: Annotated[
        bool,
        typer.Option(
            "--weights/--no-weights",
            help="Without weights, every listed row or stored entry is an edge.",
            show_default=False,
        ),
    ] = True
    repeated: Annotated[
        str,
        typer.Option(
            "--repeated", metavar="sum|max|count", help="The weight of an edge that has several rows."
        ),
    ] = "sum"
    two_mode: Annotated[
        bool | None,
        typer.Option(
            "--two-mode/--one-mode",
            help="Whether the two ends are different kinds of thing.",
            show_default=False,
        ),
    ] = None


@dataclass(frozen=True)
class Source(Reading):
    graph: Annotated[
        Path,
        typer.Argument(
            metavar="GRAPH", help="A file, an archive, a folder, or - for stdin.", show_default=False
        ),
    ]

    @cached_property
    def seconds(self) -> dict[str, float]:
        """By phase, of the command that reads it."""
        return {}

    def timed(self, phase: str) -> AbstractContextManager[None]:
        from scancore.kernel.contract import timed

        return timed(self.seconds, phase)

    @property
    def path(self) -> Path:
        return input_path(self.graph)

    def open(
        self, threads: int | None, keep_weights: bool = False, check: Callable[["Graph"], None] | None = None
    ) -> "Graph":
        """Read the graph, and say on stderr what the reader dropped or had to assume."""
        from scancore.formats.read import read

        options = asdict(self)
        with self.timed("read"):
            graph = read(
                input_path(options.pop("graph")), **options, threads=threads, keep_weights=keep_weights
            )
        if check:
            check(graph)
        loops, repeats = graph.notes.get("loops_dropped", 0), graph.notes.get("repeats_dropped", 0)
        remarks = list(graph.notes.get("remarks", []))
        if (loops or repeats) and graph.notes["format"] not in MAPPED:
            remarks.append(f"dropped {loops} loops and {repeats} repeats (counting reversed arcs)")
        for remark in remarks:
            print(f"{self.path}: {remark}", file=sys.stderr)
        return graph


def input_path(path: Path) -> Path:
    return Path("/dev/stdin") if str(path) == "-" else path
