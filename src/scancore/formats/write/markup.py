"""Write GraphML and GML, through NetworkX, with the attributes and the weights of the input."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import networkx
import numpy as np

from scancore.formats.compression import packed_output
from scancore.formats.stream import require_readable_weights
from scancore.graph.csr import Attributes, Graph
from scancore.support.errors import InputError
from scancore.support.memory import require_memory

_BYTES_PER_ITEM = 1000  # NetworkX's dictionaries, and the XML tree
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BARE_POINT = re.compile(r"^ *\w+ -?\d+\.(?=E)")  # NetworkX writes 1.E-05, which igraph refuses
_GML_OWN = {"id", "label"}, {"source", "target"}  # the keys of a node and of an edge


def write_markup(
    graph: Graph, path: str | Path, to: str, results: list[dict[str, Any]] | None = None
) -> None:
    """`results` are further attributes, and go with `graph.ids`."""
    require_readable_weights(graph)
    require_memory(_BYTES_PER_ITEM * (graph.vertices + graph.edges), f"writing {to}")
    names = np.array([_text(name, to) for name in graph.ids.tolist()], object)
    theirs = networkx.Graph()
    theirs.add_nodes_from(zip(names, results, strict=True) if results else names)
    if len(theirs) < len(names):
        raise InputError(f"cannot write {to}: two vertices have the same name as text")
    positions = graph.id_positions()
    sources, targets = np.repeat(positions, graph.degrees), positions[graph.neighbours]
    slots = np.flatnonzero(sources < targets)
    slots = slots[np.lexsort((targets[slots], sources[slots]))]
    edges = list(zip(names[sources[slots]], names[targets[slots]], strict=True))
    theirs.add_edges_from(edges)
    if graph.weights is not None:
        weighed = zip(edges, graph.weights[slots].tolist(), strict=True)
        networkx.set_edge_attributes(theirs, {edge: own for edge, own in weighed if own == own}, "weight")
    if graph.attributes:
        _add_attributes(theirs, dict(zip(graph.ids.tolist(), names, strict=True)), graph.attributes, to)
    with packed_output(path) as file:
        if to == "graphml":
            networkx.write_graphml_xml(theirs, file, infer_numeric_types=True)
        else:
            file.writelines(
                _BARE_POINT.sub(r"\g<0>0", f"{line}\n").encode() for line in networkx.generate_gml(theirs)
            )


def _add_attributes(theirs: networkx.Graph, names: dict[Any, str], attributes: Attributes, to: str) -> None:
    of_nodes, of_edges = _GML_OWN if to == "gml" else (set(), set())
    taken = of_nodes.union(*theirs.nodes.values())
    keys = _keys([item for _, item in attributes.vertices], taken, to)
    for vertex, item in attributes.vertices:
        if vertex in names:
            said = {
                key: value
                for key, value in item.items()
                if (key, str(value)) != ("label", names[vertex]) or to != "gml"
            }
            theirs.nodes[names[vertex]].update(_values(said, keys, to))
    rows = [(theirs.get_edge_data(names.get(u), names.get(v)), item) for u, v, item in attributes.edges]
    rows = [(edge, item) for edge, item in rows if edge is not None]
    # What a reader would take for the weight keeps its name only if it is the graph's own.
    stale = {
        key
        for edge, item in rows
        for key, value in item.items()
        if str(key).casefold() == "weight" or (key == "value" and to == "gml" and "weight" not in edge)
        if value != edge.get("weight", 1)
    }
    keys = _keys([item for _, item in rows], of_edges | stale, to)
    for edge, item in rows:
        edge.update(_values(item, keys, to) | edge)


def _keys(items: list[dict], taken: Collection[str], to: str) -> dict[Any, str]:
    """What each attribute is called in the output, where its own name is taken or not allowed."""
    keys: dict[Any, str] = {}
    own = dict.fromkeys(key for item in items for key in item)
    for key in own:
        name = _text(key, to) if to == "graphml" else re.sub("[^0-9A-Za-z_]", "_", str(key))
        while (
            name in taken
            or name in keys.values()
            or (name != key and name in own)
            or (to == "gml" and not name[:1].isalpha())
        ):
            name = f"input_{name}"
        keys[key] = name
    return keys


def _values(item: dict, keys: dict[Any, str], to: str) -> dict[str, Any]:
    return {keys[key]: _value(value, to) for key, value in item.items() if value is not None}


def _value(value: Any, to: str) -> Any:
    """What the format has no type for becomes JSON."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if type(value) in (bool, int, float):
        return value
    if isinstance(value, dict) and to == "gml":
        return _values(value, _keys([value], (), to), to)
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, default=str, skipkeys=True)
    return _text(value, to)


def _text(value: Any, to: str) -> str:
    if _NOT_IN_XML.search(text := str(value)):
        raise InputError(f"cannot write {text!r} as {to}: it holds a control character")
    return text
