"""The file in which a program gets its graph."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from scancore.formats.registry import NUMBERED_FROM, SUFFIXES
from scancore.formats.write import write
from scancore.formats.write.table import write_rows
from scancore.graph.csr import Graph


def first_number(format: str) -> int:
    return 1 if format == "metis" else NUMBERED_FROM.get(format, 0)


def write_input(graph: Graph, folder: str, format: str) -> Path:
    """The vertices are numbered by their place in the graph's order, whatever their ids."""
    if format == "metis":
        with (path := Path(folder, "graph.graph")).open("w") as lines:
            print(graph.vertices, graph.edges, file=lines)
            for start, end in pairwise(graph.offsets):
                row = graph.neighbours[start:end] + 1
                print(" ".join(map(str, row.tolist())), file=lines)
        return path
    numbers = np.arange(graph.vertices) + first_number(format)
    if format == "el":
        rows = np.repeat(numbers, graph.degrees)
        is_forward = rows < graph.neighbours
        edges = {"source": rows[is_forward], "target": graph.neighbours[is_forward]}
        write_rows("", [edges], path := Path(folder, "graph.el"), " ")
        return path
    path = Path(folder, f"graph{SUFFIXES[format]}")
    write(Graph(graph.offsets, graph.neighbours, numbers, trusted=True), path, format, lossy=True)
    return path
