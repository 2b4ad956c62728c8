"""GraphML and GEXF, which both list <node id> and <edge source target>.

They are streamed through defusedxml, which refuses entities. NetworkX's readers hold the whole document, drop
nested and further graphs without a word, and fail on attributes that have no bearing on the edges.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from scancore.formats.compression import naming_damage
from scancore.formats.declared import from_declared, one_by_default
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_TYPES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("int", "integer", "long", "short", "byte"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": lambda text: {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()],
}


class _Key(NamedTuple):
    """The declaration of an attribute."""

    name: str
    type: str

    def put(self, text: str, item: dict[str, Any]) -> None:
        """A value that is not of its type stays text."""
        if text:
            item[self.name] = text
            with suppress(KeyError, ValueError):
                item[self.name] = _TYPES[self.type](text)


class _Listener:
    """The parser's target."""

    def __init__(self) -> None:
        self.nodes: dict[str, dict[str, Any]] = {}
        self.labels: dict[str, str] = {}
        self.edges: list[dict[str, Any]] = []
        self.ends: list[str] = []
        self.is_gexf, self._graphs = False, 0
        self._keys: dict[tuple[str, str], _Key] = {}  # by the kind of their owner, and their id
        self._defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}}
        self._owners, self._declared = ["node", "edge"], _Key("", "")
        self._open: list[tuple[str, dict]] = []  # each tag, and its values if it is a node or an edge
        self._text, self._targets = "", list[tuple[_Key, dict[str, Any]]]()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, (parent, owner) = tag.rpartition("}")[2], self._open[-1] if self._open else ("", {})
        self._check(tag, parent)
        self._open.append((tag, item := dict(self._defaults.get(tag, ()))))
        self._text, self._targets = "", []
        if tag == "node" and parent in ("graph", "nodes"):
            self.nodes[attributes["id"]] = item
            if label := attributes.get("label"):
                self.labels[attributes["id"]] = item["label"] = label
        elif tag == "edge" and parent in ("graph", "edges"):
            self.ends += attributes["source"], attributes["target"]
            self.edges.append(item)
            for name in sorted(attributes.keys() - {"id", "source", "target"}):  # GEXF's own
                _Key(name, "double" if name == "weight" else "string").put(attributes[name], item)
        elif tag == "data" and (key := self._keys.get((parent, attributes.get("key", "")))):
            self._targets = [(key, owner)]
        elif tag == "attvalue" and len(self._open) > 2:
            kind, owner = self._open[-3]
            if key := self._keys.get((kind, attributes.get("for", ""))):
                key.put(attributes.get("value", ""), owner)
        else:
            self._declare(tag, attributes)

    def data(self, text: str) -> None:
        if self._targets:
            self._text += text

    def end(self, _: str) -> None:
        for key, item in self._targets:
            key.put(self._text, item)
        self._open.pop()
        self._targets = []

    def _check(self, tag: str, parent: str) -> None:
        if not parent and tag not in ("graphml", "gexf"):
            raise InputError(f"this is XML, but not a graph: it starts with <{tag}>")
        self.is_gexf |= tag == "gexf"
        self._graphs += tag == "graph" and len(self._open) == 1
        if self._graphs > 1:
            raise InputError("the file holds several graphs; keep only one")
        if tag == "hyperedge":
            raise InputError("the file has a hyperedge, so it is not a graph")

    def _declare(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("key", "attributes"):
            owner = attributes.get("for", attributes.get("class", "all"))
            self._owners = [kind for kind in self._defaults if owner in (kind, "all")]
        if tag in ("key", "attribute"):
            name = attributes.get("attr.name", attributes.get("title", ""))
            self._declared = _Key(name, attributes.get("attr.type", attributes.get("type", "")))
            self._keys.update({(kind, attributes["id"]): self._declared for kind in self._owners if name})
        elif tag == "default" and self._declared.name:
            self._targets = [(self._declared, self._defaults[kind]) for kind in self._owners]


def read(text: Text, request: Request) -> Graph:
    parser = XMLParser(target=(found := _Listener()))
    with naming_damage("XML"):
        try:
            for piece in text.pieces(len(text.head) - len(text.head.lstrip())):
                parser.feed(piece)
            parser.close()
        except DefusedXmlException:
            raise InputError("the file declares XML entities, which are never evaluated") from None
        except KeyError as error:
            raise InputError(f"a node or an edge lacks its attribute {error}") from None
    wanted = (request.values.column or "weight").casefold()
    weights = [
        next((edge[name] for name in reversed(edge) if name.casefold() == wanted), None)
        for edge in found.edges
    ]
    if found.is_gexf and not request.values.column:
        weights = one_by_default(weights, request)
    places = dict(zip(found.nodes, count()))
    arcs = [places.setdefault(end, len(places)) for end in found.ends]
    if unlisted := len(places) - len(found.nodes):
        request.remark(f"{unlisted} ends of edges have no <node>, and were taken as vertices")
    labels = [found.labels.get(own) or _igraphs_name(own, node) for own, node in found.nodes.items()]
    attributes = list(found.nodes.values()), found.edges
    return from_declared(list(places), labels, arcs, weights, request, attributes=attributes)


def _igraphs_name(own_id: str, node: dict[str, Any]) -> Any:
    """igraph numbers its nodes n0, n1 and so on, and keeps their names apart."""
    return node.get("name") if re.fullmatch(r"n\d+", own_id) else None
