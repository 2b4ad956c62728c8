"""Tell two graphs of the same name apart."""

import zlib

from scancore.graph.csr import Graph


def fingerprinted(graph: Graph) -> Graph:
    """The graph with a checksum of its rows in its notes, which reordering and run records carry along."""
    checksum = zlib.crc32(graph.neighbours.data, zlib.crc32(graph.offsets.data))
    return graph.with_notes({**graph.notes, "fingerprint": f"{checksum:08x}"})
