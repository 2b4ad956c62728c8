"""From a catalogue entry to its graph."""

import logging
from pathlib import Path

from scancore.formats.read import read
from scancore.graph.csr import Graph
from scancore.graph.generators import generate
from scancore.graph.store import fingerprinted
from scancore.study.datasets.catalogue import Entry, counts_are_exact
from scancore.support.errors import InputError

_READING_KEYS = (
    *("format", "columns", "header", "member", "forward_arcs_only"),
    *("min_weight", "weight", "weights", "repeated", "two_mode"),
)


def graph_of(entry: Entry, file: Path | None, threads: int | None, keep_weights: bool = False) -> Graph:
    """Generate the graph or read the file, and check its known size.

    Triangles are not counted here: the known number goes into the graph's notes, and from there into
    every run record, where the agreement check meets it.
    """
    if "generator" in entry:
        graph, source = generate(entry, threads), f"generator {entry['generator']}"
    else:
        choices = {key: entry[key] for key in _READING_KEYS if key in entry}
        graph = fingerprinted(
            read(source := str(file or entry["path"]), threads=threads, keep_weights=keep_weights, **choices)
        )
        for remark in graph.notes.get("remarks", []):
            logging.getLogger(__name__).warning(f"{source}: {remark}")
    notes = dict(graph.notes)
    mismatch = " and ".join(
        f"{count:,} {name} where the catalogue says {entry[name]:,}"
        for name, count in (("vertices", graph.vertices), ("edges", graph.edges))
        if entry.get(name, count) != count
    )
    if mismatch:
        if counts_are_exact(entry):
            raise InputError(f"{source} has {mismatch}")
        logging.getLogger(__name__).warning(f"{source} has {mismatch}")
        notes["size_warning"] = mismatch
    if "triangles" in entry:
        notes |= {"known_triangles": entry["triangles"], "known_exactly": counts_are_exact(entry)}
    return graph.but(notes=notes)
