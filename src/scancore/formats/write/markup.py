"""Write GraphML and GML, through NetworkX."""

import re
from pathlib import Path

import networkx
import numpy as np

from scancore.formats.compression import packed_output
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.memory import require_memory

_BYTES_PER_ITEM = 1000  # NetworkX's dictionaries, and the XML tree
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_markup(
    graph: Graph, path: str | Path, to: str, attributes: list[dict[str, str]] | None = None
) -> None:
    """`attributes` goes with `graph.ids`."""
    require_memory(_BYTES_PER_ITEM * (graph.vertices + graph.edges), f"writing {to}")
    names = np.array([str(name) for name in graph.ids.tolist()], object)
    if odd := next(filter(_NOT_IN_XML.search, names), None):
        raise InputError(f"cannot write {odd!r} as {to}: it holds a control character")
    theirs = networkx.Graph()
    theirs.add_nodes_from(zip(names, attributes, strict=True) if attributes else names)
    if len(theirs) < len(names):
        raise InputError(f"cannot write {to}: two vertices have the same name as text")
    positions = graph.id_positions()
    sources, targets = np.repeat(positions, graph.degrees), positions[graph.neighbours]
    pairs = np.sort((sources.astype(np.int64) << 32 | targets)[sources < targets])
    theirs.add_edges_from(zip(names[pairs >> 32], names[pairs & 0xFFFFFFFF], strict=True))
    with packed_output(path) as file:
        (networkx.write_graphml_xml if to == "graphml" else networkx.write_gml)(theirs, file)
