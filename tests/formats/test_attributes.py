"""GraphML and GML output keep what the input said of its vertices and edges."""

import json

import igraph
import networkx as nx
import numpy as np
import pytest
from typer.testing import CliRunner

import scancore
from scancore.cli.main import app
from scancore.graph.reorder import reorder

READERS = {"graphml": nx.read_graphml, "gml": nx.read_gml}
SAVERS = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "gexf": nx.write_gexf,
    "json": lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph))),
}


def club():
    graph = nx.relabel_nodes(nx.karate_club_graph(), "p{}".format)
    for age, vertex in enumerate(graph):
        graph.nodes[vertex].update(age=age, height=age / 7, note='<b> & "é"')
    nx.set_edge_attributes(graph, {edge: "-".join(edge) for edge in graph.edges}, "kind")
    graph.graph.clear()
    return graph


def check(written, source):
    assert all(item.items() <= written.nodes[vertex].items() for vertex, item in source.nodes(data=True))
    assert all(item.items() <= written.edges[u, v].items() for u, v, item in source.edges(data=True))


@pytest.mark.parametrize("to", READERS)
@pytest.mark.parametrize("kind", SAVERS)
@pytest.mark.parametrize("command", ["communities {} -o {}", "cluster {} -o {}", "convert {} {}"])
def test_a_files_attributes_come_through(tmp_path, command, kind, to):
    SAVERS[kind](club(), source := tmp_path / f"in.{kind}")
    done = CliRunner().invoke(app, command.format(source, output := tmp_path / f"out.{to}").split())
    assert done.exit_code == 0, done.output
    check(READERS[to](output), club())


@pytest.mark.parametrize("to", READERS)
def test_an_objects_attributes_come_through(tmp_path, to):
    for source in (club(), igraph.Graph.from_networkx(club()), reorder(scancore.as_graph(club()), "random")):
        scancore.communities(source).write(output := tmp_path / f"out.{to}")
        check(READERS[to](output), club())


@pytest.mark.parametrize("to", READERS)
@pytest.mark.parametrize("command", ["communities {} -o {}", "cluster {} -o {}", "convert {} {}"])
def test_a_tables_weights_come_through(tmp_path, command, to):
    (source := tmp_path / "in.txt").write_text("a b 0.5\nb c 2\nb c 3\nc d -1\n")
    CliRunner().invoke(app, command.format(source, output := tmp_path / f"out.{to}").split())
    assert list(READERS[to](output).edges(data="weight")) == [("a", "b", 0.5), ("b", "c", 5), ("c", "d", -1)]


@pytest.mark.parametrize("to", READERS)
def test_nothing_is_lost_to_a_name_that_is_taken_or_a_type_that_is_lacking(tmp_path, to):
    source = nx.MultiGraph([("a", "b", {"weight": 1}), ("a", "b", {"weight": 2}), ("b", "c", {"weight": 4})])
    source.add_edge("c", "d", weight=0.1, kind="dropped")
    source.add_node("a", community="north", role="boss", place=(1, 2), share=np.float32(0.5), unknown=None)
    source.add_node("b", label="Bo", **{"2nd name": "B"})
    scancore.communities(source, min_weight=1).write(output := tmp_path / f"out.{to}")
    written = READERS[to](output)
    own = {"input_community": "north", "input_role": "boss", "place": "[1, 2]", "share": 0.5}
    assert written.nodes["a"] == own | {"community": "a", "role": "member", "participation": 0}
    assert {"Bo", "B"} < set(written.nodes["b"].values())
    assert list(written.edges(data=True)) == [
        ("a", "b", {"weight": 3, "input_weight": 1}),
        ("b", "c", {"weight": 4, "input_weight": 4}),
    ]
