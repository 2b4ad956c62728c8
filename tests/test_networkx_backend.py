import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.networkx_backend import FUNCTIONS, interface
from tests.support.graphs import adjacency_of, graphs

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")
PREDICTORS = FUNCTIONS[-3:]


@st.composite
def their_graphs(draw):
    """Nodes and edges in no order, with attributes."""
    plain, chance = nx.Graph(adjacency_of(draw(graphs(25)))), np.random.default_rng(draw(st.integers(0, 99)))
    naming = draw(
        st.sampled_from(
            [int, lambda place: 3 * place, str, lambda place: (place, "x") if place % 2 else -place]
        )
    )
    names = dict(zip(plain, map(naming, chance.permutation(len(plain)).tolist()), strict=True))
    graph, edges = nx.Graph(title="t"), list(plain.edges)
    graph.add_nodes_from((name, {"place": place}) for place, name in enumerate(names.values()))
    for place in chance.permutation(len(edges)).tolist():
        graph.add_edge(*map(names.get, edges[place]), weight=place)
    return graph


def shown(name, graph, *arguments, **options):
    """Text that differs with any value, type or order, and with the error."""
    try:
        result = getattr(nx, name)(graph, *arguments, **options)
        if isinstance(result, nx.Graph):
            return repr((type(result), result.graph, list(result.nodes(data=True)), list(result.adjacency())))
        return repr(list(result) if isinstance(result, Iterator) else result)
    except (nx.NetworkXException, ValueError, ZeroDivisionError, AttributeError) as error:
        return repr(error)


def check(name, graph, *arguments):
    assert shown(name, graph, *arguments, backend="scancore") == shown(name, graph, *arguments)


@given(their_graphs(), st.integers(0, 5))
def test_every_result_is_networkxs_own(graph, k):
    some = [*list(graph)[::-2], "absent"]
    for name in FUNCTIONS:
        check(name, graph, *([k] if name == "k_truss" else []))
    for name in ("triangles", "clustering", "average_clustering", "generalized_degree"):
        for nodes in (some, some[0], 10**9):
            check(name, graph, nodes)
    for name in PREDICTORS:
        check(
            name, graph, [(u, v) for u in some[:-1] for v in graph if u != v or name != "adamic_adar_index"]
        )
        check(name, graph, [(some[0], some[0]), (some[0], some[-1])])
    check("average_clustering", graph, None, None, False)
    check("k_core", graph, k)


@pytest.mark.parametrize(
    ("name", "graph", "options"),
    [
        ("clustering", nx.DiGraph([(1, 2)]), {}),
        ("clustering", nx.karate_club_graph(), {"weight": "weight"}),
        ("triangles", nx.MultiGraph([(1, 2)]), {}),
        ("core_number", nx.Graph([(1, 2), (2, 2)]), {}),
        ("jaccard_coefficient", nx.Graph([(1, 2), (2, 2)]), {}),
        ("jaccard_coefficient", nx.path_graph(3), {"ebunch": iter([(0, 2)])}),
    ],
)
def test_what_would_differ_is_declined(name, graph, options):
    assert isinstance(interface.can_run(name, (graph,), options), str)
    with pytest.raises(NotImplementedError):
        getattr(nx, name)(graph, **options, backend="scancore")


def test_it_runs_unasked_only_where_it_gains(monkeypatch):
    monkeypatch.setattr(nx.config.backend_priority, "algos", ["scancore"])
    large = nx.ring_of_cliques(1200, 10)
    for graph, arguments, is_ours in (
        (nx.karate_club_graph(), (), False),
        (large, (5,), False),
        (large, (), True),
    ):
        nx.triangles(graph, *arguments)
        assert ("backends" in graph.__networkx_cache__) == is_ours
    assert interface.should_run("adamic_adar_index", (large, [(0, 1)]), {}) is not True
    assert interface.should_run("adamic_adar_index", (large, list(large.edges)), {}) is True
    large.add_edge(0, 0)
    assert nx.triangles(large)[0] == 36


def test_edits_are_seen_through_the_cache_a_view_and_a_running_generator():
    graph = nx.path_graph(5)
    view = graph.subgraph(range(4))
    for _ in range(2):
        check("triangles", graph)
        check("triangles", view)
        graph.add_edge(0, 2)

    def adding(**options):
        edited, scores = nx.path_graph(5), []
        for u, v, score in nx.jaccard_coefficient(edited, [(0, 2), (0, 3), (0, 4)], **options):
            scores.append(score)
            edited.add_edge(u, v)
        return scores

    assert adding(backend="scancore") == adding()
    with nx.config(cache_converted_graphs=False):
        assert adding(backend="scancore") == adding()


def test_edits_that_fail_half_way_are_seen():
    graph = nx.karate_club_graph()
    nx.triangles(graph, backend="scancore")
    # Together they leave every degree as it was.
    for edit, edges in (
        (graph.remove_edges_from, [(0, 1), (32, 33)]),
        (graph.add_edges_from, [(0, 33), (1, 32)]),
    ):
        with pytest.raises((TypeError, nx.NetworkXError)):
            edit([*edges, None])
    assert nx.triangles(graph, backend="scancore") == nx.triangles(graph, backend="networkx")


def test_a_question_about_one_node_of_a_view_looks_at_few_others():
    seen = set()
    view = nx.subgraph_view(nx.cycle_graph(1000), filter_node=lambda node: not seen.add(node))
    assert nx.clustering(view, 500, backend="scancore") == 0
    assert interface.should_run("clustering", (view, 500), {}) is not True
    assert len(seen) < 20


def test_a_truss_shares_no_data_and_a_pickle_needs_no_scancore():
    graph = nx.karate_club_graph()
    truss = nx.k_truss(graph, 3, backend="scancore")
    truss.edges[0, 1]["weight"] = truss.nodes[0]["club"] = None
    assert nx.utils.graphs_equal(graph, nx.karate_club_graph())
    saved = pickle.dumps(graph)
    assert b"scancore." not in saved
    check("triangles", pickle.loads(saved))


def test_networkx_loads_no_kernel_for_a_small_graph():
    code = "import sys, networkx as nx; nx.triangles(nx.path_graph(9)); print(*sys.modules)"
    environment = os.environ | {"NETWORKX_BACKEND_PRIORITY": "scancore"}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    assert "scancore.networkx_backend.interface" in loaded and not {"numba", "numpy"} & set(loaded)


def test_networkxs_own_tests_pass_and_reach_the_backend(tmp_path):
    modules = [f"networkx.algorithms.tests.test_{name}" for name in ("cluster", "core", "link_prediction")]
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "--log-file=calls.log",
            "--log-file-level=DEBUG",
            "--pyargs",
            *modules,
        ],
        env=os.environ | {"NETWORKX_TEST_BACKEND": "scancore", "NETWORKX_FALLBACK_TO_NX": "True"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    reached = re.findall(
        r"Using backend 'scancore' for call to '(\w+)'", (tmp_path / "calls.log").read_text()
    )
    assert set(reached) == set(FUNCTIONS)
