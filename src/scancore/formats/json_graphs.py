"""JSON: the node-link layout of NetworkX and d3, and Cytoscape's elements."""

import json
from typing import Any

from scancore.formats.declared import from_declared
from scancore.formats.kinds import excerpt
from scancore.formats.parser import Text, decode
from scancore.formats.request import Request
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.memory import require_memory

_BYTES_PER_BYTE = 12  # of the text, once it is Python's objects
_ENDS = {"source": "from", "target": "to"}
_NO_GRAPH = "this is JSON, not a graph: it has no links, edges or elements, each with a source and a target"


def read(text: Text, request: Request) -> Graph:
    content = bytearray()
    for piece in text.pieces():
        content += piece
        require_memory(_BYTES_PER_BYTE * len(content), "reading this JSON")
    decoded = decode(content)
    try:
        document = json.loads(decoded)
    except (ValueError, RecursionError) as error:
        if "Extra data" in str(error):
            raise InputError("this is JSON with several documents, not a graph") from None
        raise InputError(f"the JSON data is truncated or corrupt ({error})") from None
    return from_document(document, request)


def from_document(document: Any, request: Request) -> Graph:
    nodes, edges, is_cytoscape = _nodes_and_edges(document)
    ends = [edge.get(side, edge.get(other)) for edge in edges for side, other in _ENDS.items()]
    for index, end in enumerate(ends):
        if end in (None, ""):
            raise InputError(f"edge {index // 2 + 1} lacks its source or its target")
    keys = [key for key in ("id", "key", "value", "name", "label") if all(key in node for node in nodes)]
    named = {_text(end) for end in ends if not isinstance(end, dict)}
    listed = {key: len(named & {_text(node[key]) for node in nodes}) for key in keys}
    # Cytoscape's value is NetworkX's node, where that has an attribute id of its own.
    key = max((key for key in keys if key != "value" or is_cytoscape), key=listed.__getitem__, default=None)
    own_ids = [_text(node[key]) if key else str(index) for index, node in enumerate(nodes)]
    # d3 puts a node itself in place of its id once it has run.
    ends = [end.get(key) if isinstance(end, dict) else end for end in ends]
    place = {own: index for index, own in enumerate(own_ids)}
    # d3 refers to nodes by their places, unless it is told to use their ids.
    are_ids = key in ("id", "key", "value") and any(_text(end) in place for end in ends)
    are_places = not are_ids and all(type(end) is int and 0 <= end < len(nodes) for end in ends)
    labels = [node.get("name") for node in nodes] if is_cytoscape else own_ids
    if len(place) < len(nodes):
        if not are_places:
            twice = next(own for index, own in enumerate(own_ids) if place[own] != index)
            raise InputError(f"two nodes have the {key} {excerpt(twice)}, so an edge may mean either")
        place = {str(index): index for index in range(len(nodes))}
    arcs: list = ends if are_places else [place.setdefault(_text(end), len(place)) for end in ends]
    if nodes and (unlisted := len(place) - len(nodes)):
        request.doubt(f"{unlisted} ends of edges are among no nodes, and were taken as vertices")
        labels = []
    names = [request.values.column] if request.values.column else ["weight", "Weight", "value"]
    name = next((name for name in names if any(name in edge for edge in edges)), None)
    weights = [edge.get(name) for edge in edges] if name else None
    attributes = _without(nodes, {"id"}), _without(edges, {"source", "target", "from", "to"})
    return from_declared(list(place), labels, arcs, weights, request, attributes=attributes)


def _without(items: list[dict], keys: set[str]) -> list[dict]:
    return [{key: value for key, value in item.items() if key not in keys} for item in items]


def _nodes_and_edges(document: Any) -> tuple[list[dict], list[dict], bool]:
    """Each with its attributes beside its id, and whether they are Cytoscape's."""
    for wrapper in ("elements", "graph"):
        if isinstance(document, dict) and document.get(wrapper) and not {"links", "edges"} & set(document):
            document = document[wrapper]
    if isinstance(document, list):
        items = [_flat(item) for item in document if isinstance(item, dict)]
        edges = [item for item in items if _has_ends(item)]
        nodes = [item for item in items if not _has_ends(item) and "id" in item]
        if not edges or len(nodes) + len(edges) < len(document):
            raise InputError(_NO_GRAPH)
        return nodes, edges, "data" in document[0]
    links = document.get("links", document.get("edges")) if isinstance(document, dict) else None
    if not isinstance(links, list) or not isinstance(listed := document.get("nodes", []), list):
        raise InputError(_NO_GRAPH)
    nodes = [_flat(node) if isinstance(node, dict) else {"id": node} for node in listed]
    edges = [_flat(link) for link in links if isinstance(link, dict)]
    if len(edges) < len(links) or (edges and not _has_ends(edges[0])):
        raise InputError(_NO_GRAPH)
    return (
        nodes,
        edges,
        any(isinstance(node, dict) and "id" not in node and "data" in node for node in listed[:1]),
    )


def _has_ends(item: dict) -> bool:
    return {"source", "target"} <= item.keys() or {"from", "to"} <= item.keys()


def _flat(item: dict) -> dict:
    wrapper = "data" if "data" in item else "attributes"
    return item[wrapper] | _without([item], {wrapper})[0] if isinstance(item.get(wrapper), dict) else item


def _text(own_id: Any) -> str:
    """NetworkX's tuples have become lists."""
    return str(tuple(own_id) if isinstance(own_id, list) else own_id)
