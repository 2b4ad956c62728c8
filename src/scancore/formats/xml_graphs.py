"""GraphML and GEXF, which both list <node id> and <edge source target>.

They are streamed through defusedxml, which refuses entities. NetworkX's readers hold the whole document, drop
nested and further graphs without a word, and fail on attributes that have no bearing on the edges.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, count
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from scancore.formats.compression import as_stream, naming_damage
from scancore.formats.declared import from_declared, one_by_default
from scancore.formats.parser import Text
from scancore.formats.registry import FORMATS
from scancore.formats.request import Request
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_ROOTS = ("graphml", "gexf")
_TYPES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("int", "integer", "long", "short", "byte"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": lambda text: {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()],
}


class _Key(NamedTuple):
    """The declaration of an attribute."""

    name: str
    type: str

    def put(self, text: str | None, item: dict) -> None:
        """A value that is not of its type stays text."""
        if text:
            item[self.name] = text
            with suppress(KeyError, ValueError):
                item[self.name] = _TYPES[self.type](text)


def _nodes_and_edges(text: Text) -> Iterator[tuple[Element, dict]]:
    """Each as it ends, with its attributes. It is then dropped from the tree."""
    keys = dict[tuple, _Key]()  # by the kind of their owner, and their id
    defaults: dict[str, dict] = {"node": {}, "edge": {}}
    for element, parent in _elements(text):
        tag, get = element.tag, element.get
        if tag in defaults and parent.tag in ("graph", f"{tag}s"):
            item = dict(defaults[tag])
            for name in sorted(element.attrib.keys() - {"id", "source", "target"}):  # GEXF's own
                if tag == "edge" or name == "label":
                    _Key(name, "double" if name == "weight" else "string").put(get(name), item)
            for child in chain(element, *element.findall("attvalues")):
                if not len(child) and (key := keys.get((tag, child.get("key", child.get("for"))))):
                    key.put(child.get("value", child.text), item)
            parent.remove(element)
            yield element, item
        elif tag in ("key", "attribute"):
            key = _Key(get("attr.name", get("title", "")), get("attr.type", get("type", "")))
            for kind, item in defaults.items():
                if key.name and get("for", parent.get("class", "all")) in (kind, "all"):
                    keys[kind, element.attrib["id"]] = key
                    key.put(element.findtext("default"), item)
        elif tag == "graph" and parent.tag in _ROOTS and parent.find("graph") is not element:
            raise InputError("the file holds several graphs; keep only one")
        elif tag == "hyperedge":
            raise InputError("the file has a hyperedge, so it is not a graph")


def _elements(text: Text) -> Iterator[tuple[Element, Element]]:
    """Each as it ends, with its parent. Tags lose their namespace."""
    content, around = as_stream(text.pieces(len(text.head) - len(text.head.lstrip()))), list[Element]()
    for event, element in iterparse(content, ("start", "end")):
        if event == "start":
            element.tag = element.tag.rpartition("}")[2]
            if not around and element.tag not in _ROOTS:
                raise InputError(f"this is XML, but not a graph: it starts with <{element.tag}>")
            around.append(element)
        elif len(around) > 1:
            yield around.pop(), around[-1]


def read(text: Text, request: Request) -> Graph:
    nodes, labels, edges, ends = {}, {}, [], list[str]()
    with naming_damage("XML"):
        try:
            for element, item in _nodes_and_edges(text):
                given = element.attrib
                if element.tag == "node":
                    nodes[given["id"]] = item
                    labels[given["id"]] = given.get("label") or _igraphs_name(given["id"], item)
                else:
                    edges.append(item)
                    ends += given["source"], given["target"]
        except DefusedXmlException:
            raise InputError("the file declares XML entities, which are never evaluated") from None
        except KeyError as error:
            raise InputError(f"a node or an edge lacks its attribute {error}") from None
    wanted = (request.values.column or "weight").casefold()
    weights = [
        next((edge[name] for name in reversed(edge) if name.casefold() == wanted), None) for edge in edges
    ]
    if re.match(FORMATS["gexf"].signature, text.head) and not request.values.column:
        weights = one_by_default(weights, request)
    places = dict(zip(nodes, count()))
    arcs = [places.setdefault(end, len(places)) for end in ends]
    if unlisted := len(places) - len(nodes):
        request.remark(f"{unlisted} ends of edges have no <node>, and were taken as vertices")
    attributes = list(nodes.values()), edges
    return from_declared(list(places), list(labels.values()), arcs, weights, request, attributes=attributes)


def _igraphs_name(own_id: str, node: dict[str, Any]) -> Any:
    """igraph numbers its nodes n0, n1 and so on, and keeps their names apart."""
    return node.get("name") if re.fullmatch(r"n\d+", own_id) else None
