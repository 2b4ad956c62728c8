"""GraphML and GEXF, which both list <node id> and <edge source target>.

They are streamed through defusedxml, which refuses entities. NetworkX's readers hold the whole document, drop
nested and further graphs without a word, and fail on attributes that have no bearing on the edges.
"""

import re

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from scancore.formats.compression import naming_damage
from scancore.formats.declared import from_declared, one_by_default
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.graph.csr import Graph
from scancore.support.errors import InputError


class _Listener:
    """The parser's target."""

    def __init__(self, weight: str) -> None:
        self.weights: list[str | None] = []
        self._weight, self._weight_keys, self._in_weight = weight, set[str](), False
        self.default, self.is_gexf = "", False
        self._owner, self._is_weight, self._in_default = "all", False, False
        self.positions: dict[str, int] = {}
        self.labels: dict[str, str] = {}
        self.ends: list[int] = []
        self._open: list[str] = []
        self._graphs, self._node, self._name_key, self._in_name = 0, "", "", False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, parent = tag.rpartition("}")[2], self._open[-1] if self._open else None
        self._open.append(tag)
        if parent is None and tag not in ("graphml", "gexf"):
            raise InputError(f"this is XML, but not a graph: it starts with <{tag}>")
        self.is_gexf |= tag == "gexf"
        self._graphs += tag == "graph" and len(self._open) == 2
        if self._graphs > 1:
            raise InputError("the file holds several graphs; keep only one")
        if tag == "hyperedge":
            raise InputError("the file has a hyperedge, so it is not a graph")
        if tag == "key" and attributes.get("attr.name") == "name" and attributes.get("for") == "node":
            self._name_key = attributes["id"]
        elif tag == "node" and parent in ("graph", "nodes"):
            self._node = attributes["id"]
            self.positions.setdefault(self._node, len(self.positions))
            self.labels[self._node] = attributes.get("label", "")
        elif tag == "edge" and parent in ("graph", "edges"):
            for end in (attributes["source"], attributes["target"]):
                self.ends.append(self.positions.setdefault(end, len(self.positions)))
            self.weights.append(attributes.get(self._weight))  # GEXF's own
        self._note_weight(tag, parent, attributes)
        # igraph numbers its nodes n0, n1 and so on, and keeps their names apart.
        is_name = tag == "data" and parent == "node" and attributes.get("key") == self._name_key
        self._in_name = is_name and bool(re.fullmatch(r"n\d+", self._node))

    def _note_weight(self, tag: str, parent: str | None, attributes: dict[str, str]) -> None:
        name = attributes.get("attr.name", attributes.get("title", ""))
        if tag in ("key", "attributes"):
            self._owner = attributes.get("for", attributes.get("class", "all"))
        if tag in ("key", "attribute"):
            self._is_weight = name.casefold() == self._weight.casefold() and self._owner in ("edge", "all")
            self._weight_keys.update([attributes["id"]] if self._is_weight else [])
        elif tag == "attvalue" and "edge" in self._open and attributes.get("for") in self._weight_keys:
            self.weights[-1] = attributes.get("value")
        self._in_default = tag == "default" and self._is_weight
        self._in_weight = tag == "data" and parent == "edge" and attributes.get("key") in self._weight_keys

    def data(self, text: str) -> None:
        if self._in_weight:
            self.weights[-1] = (self.weights[-1] or "") + text
        if self._in_default:
            self.default += text
        if self._in_name:
            self.labels[self._node] += text

    def end(self, _: str) -> None:
        self._open.pop()
        self._in_name = self._in_weight = self._in_default = False


def read(text: Text, request: Request) -> Graph:
    parser = XMLParser(target=(found := _Listener(request.values.column or "weight")))
    with naming_damage("XML"):
        try:
            for piece in text.pieces(len(text.head) - len(text.head.lstrip())):
                parser.feed(piece)
            parser.close()
        except DefusedXmlException:
            raise InputError("the file declares XML entities, which are never evaluated") from None
        except KeyError as error:
            raise InputError(f"a node or an edge lacks its attribute {error}") from None
    weights = found.weights
    if found.default.strip():
        weights = [found.default if weight is None else weight for weight in weights]
    elif found.is_gexf and not request.values.column:
        weights = one_by_default(weights, request)
    unlisted = len(found.positions) - len(found.labels)
    remarks = [f"{unlisted} ends of edges have no <node>, and were taken as vertices"] if unlisted else []
    labels = list(map(found.labels.get, found.positions))
    return from_declared(list(found.positions), labels, found.ends, weights, request, remarks=remarks)
