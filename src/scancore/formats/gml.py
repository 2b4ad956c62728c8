"""GML, through NetworkX."""

import re

import networkx

from scancore.formats.compression import naming_damage
from scancore.formats.declared import from_declared
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.graph.csr import Graph

_GRAPH = re.compile(r'"[^"]*"|#.*|(\bgraph\s*\[)')
# What igraph and others write, and NetworkX does not take for numbers.
_ODD_NUMBER = re.compile(r'"[^"]*"|(?<=\s)(?:([-+]?\d+)(?=[eE][-+]?\d+\s)|(NaN|nan|[-+]?[Ii]nf)(?=\s))')


def read(text: Text, request: Request) -> Graph:
    content = "\n".join(line for _, line in text.all_lines())
    # NetworkX refuses a repeated edge unless the file announces it.
    content = _GRAPH.sub(lambda found: found[0] + (" multigraph 1 " if found[1] else ""), content)
    content = _ODD_NUMBER.sub(
        lambda odd: f"{odd[1]}.0" if odd[1] else odd[2].upper() if odd[2] else odd[0], content
    )
    with naming_damage("GML"):
        parsed = networkx.parse_gml(content, label=None)
    position = {node: index for index, node in enumerate(parsed)}
    of_vertices, of_arcs = list(parsed.nodes.values()), [data for *_, data in parsed.edges(data=True)]
    labels = [data.get("label", data.get("name")) for data in of_vertices]
    arcs = [(position[u], position[v]) for u, v in parsed.edges()]
    keys = [request.values.column] if request.values.column else ["weight", "value"]
    weights = [next((data[key] for key in keys if key in data), None) for data in of_arcs]
    return from_declared(list(parsed), labels, arcs, weights, request, attributes=(of_vertices, of_arcs))
