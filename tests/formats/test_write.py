import csv
import html
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scancore
from scancore.formats.read import read
from scancore.formats.registry import SUFFIXES
from scancore.formats.write import write
from scancore.formats.write.table import write_table
from scancore.graph.build import from_arcs
from scancore.graph.reorder import reorder
from scancore.support.errors import InputError
from tests.formats.checks import assert_graph
from tests.support.graphs import entries, graphs, make_graph

NAMES = sorted(
    ["#tag", "%", "a b;c", "a,b", '"', 'say "hi"', " pad ", "tab\tbed", "<b>", "李", "007", "source"]
)


def table(path):
    with path.open(newline="") as file:
        return list(csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t"))


@given(
    graphs(20), st.sampled_from(["txt", "csv", "parquet", "tsv.gz", "txt.bz2", "txt.xz", "csv.zst", "zip"])
)
def test_an_edge_list_comes_back(tmp_path, graph, suffix):
    write(reorder(graph, "rev_deg"), tmp_path / f"g.{suffix}", isolated_as_loops=True)
    assert_graph(read(tmp_path / f"g.{suffix}"), entries(graph), graph.ids.tolist())


@given(graphs(20), st.sampled_from(["mtx", "ppscan"]), st.sampled_from(["original", "rev_deg"]))
def test_a_numbered_format_comes_back_through_its_table_of_ids(tmp_path, graph, to, order):
    write(reorder(graph, order), tmp_path / to, to)
    back, listing = (
        read(tmp_path / to),
        tmp_path / ("mtx.ids.tsv" if to == "mtx" else "ppscan/scancore-ids.tsv"),
    )
    ids = {number: number for number in back.ids.tolist()}
    ids |= {int(number): int(own) for number, own in table(listing)[1:]} if listing.exists() else {}
    assert_graph(graph, [(ids[u], ids[v]) for u, v in entries(back)], ids.values())
    assert order == "original" or back.degrees.tolist() == sorted(back.degrees, reverse=True)


@pytest.mark.parametrize("name", ["g.txt", "g.csv", "g.parquet", "g.csr", "g.graphml", "g.gml"])
def test_awkward_names_come_back(tmp_path, name):
    sources, targets = np.triu_indices(len(NAMES), 1)
    graph = from_arcs(sources, targets, np.array(NAMES, object))
    write(graph, tmp_path / name)
    assert_graph(read(tmp_path / name), entries(graph))


def test_a_loss_is_refused_until_it_is_accepted(tmp_path):
    graph = from_arcs(np.array([0]), np.array([1]), np.array(["=1+1", "a", "b"], object))
    with pytest.raises(InputError, match=r"--isolated-as-loops.*--lossy"):
        write(graph, tmp_path / "g.csv")
    with pytest.raises(InputError, match=r"'=1\+1' would change.*--lossy"):
        write(graph, tmp_path / "g.csv", isolated_as_loops=True)
    assert not list(tmp_path.iterdir())
    write(graph, tmp_path / "g.csv", lossy=True)
    assert (tmp_path / "g.csv").read_text() == "source,target\n'=1+1,a\n"


AWKWARD = [
    *NAMES,
    "NA",
    "null",
    "two\nlines",
    "=1",
    "7",
    "7.0",
    "1e+05",
    "a\xa0b",
    "a b",
    "weight",
    "n0",
    "n1",
]
WEIGHTS = [1.0, 2.0, 0.1, 1e-5, 1e22, 1e308, -3.0, 0.0, np.nan, np.inf, 1.6e9, 1200.0]


@st.composite
def awkward_graphs(draw):
    pool = draw(st.sampled_from([AWKWARD, list("abcdefg"), list(range(7)), [-5, 3, 2**40, 9, 10]]))
    ids = sorted(draw(st.sets(st.sampled_from(pool), min_size=2, max_size=6)))
    pairs = sorted(draw(st.sets(st.sampled_from(list(combinations(ids, 2))), min_size=1)))
    choices = draw(st.sampled_from([WEIGHTS[:1], WEIGHTS[:7], WEIGHTS]))
    theirs = nx.Graph((*pair, {"weight": draw(st.sampled_from(choices))}) for pair in pairs)
    theirs.add_nodes_from(ids if draw(st.booleans()) else ())
    return scancore.as_graph(theirs).but(attributes=None)


def as_text(graph, names=None):
    """The names and the weighted edges. `names` leads from a numbering back to the ids."""
    name = {own: (names or {}).get(str(own), str(own)) for own in graph.ids.tolist()}
    weights = [1.0] * len(graph.neighbours) if graph.weights is None else graph.weights.tolist()
    edges = zip(entries(graph), weights, strict=True)
    return sorted(name.values()), {(name[u], name[v], repr(weight)) for (u, v), weight in edges}


@pytest.mark.parametrize("to", SUFFIXES)
@given(graph=awkward_graphs())
def test_a_graph_comes_back_or_is_refused_with_the_flag(tmp_path_factory, to, graph):
    path = (folder := tmp_path_factory.mktemp("out")) / f"g{SUFFIXES[to]}"
    try:
        write(graph, path, to)
    except InputError as error:
        assert "--lossy" in str(error) and not list(folder.iterdir())
        is_plain = graph.degrees.all() and not set(graph.ids.tolist()) & set(AWKWARD)
        is_held = graph.weights is None or (to != "ppscan" and np.isin(graph.weights, WEIGHTS[:7]).all())
        assert not (is_plain and is_held), error
        write(graph, path, to, lossy=True)
        return
    names = {
        number: own.removeprefix("'") for file in folder.rglob("*ids.tsv") for number, own in table(file)
    }
    assert as_text(read(path, keep_weights=True), names) == as_text(graph)


@pytest.mark.parametrize("to", ["graphml", "gml"])
@given(weights=st.lists(st.sampled_from(WEIGHTS[1:8]), min_size=3, max_size=3))
def test_networkx_and_igraph_read_the_same_graph(tmp_path, to, weights):
    edges = [("a b", "c&d", weights[0]), ("a b", 'e"', weights[1]), ("c&d", 'e"', weights[2])]
    write(
        scancore.as_graph(nx.Graph((u, v, {"weight": w}) for u, v, w in edges)), path := tmp_path / f"g.{to}"
    )
    assert list(getattr(nx, f"read_{to}")(path).edges(data="weight")) == edges
    theirs = igraph.read(str(path))
    names = list(map(html.unescape, theirs.vs["label" if to == "gml" else "id"]))
    assert [(names[edge.source], names[edge.target], edge["weight"]) for edge in theirs.es] == edges


@pytest.mark.parametrize("to", ["graphml", "gml"])
def test_markup_has_the_graphs_own_weights(tmp_path, to):
    source = nx.Graph([("a", "b", {"weight": 5, "score": 2}), ("b", "c", {"weight": 7, "score": 3})])
    for options, weights in (({"weight": "score"}, [2, 3]), ({"weights": False}, [None] * 2), ({}, [5, 7])):
        scancore.cluster(source, **options).write(path := tmp_path / f"g.{to}")
        assert [weight for *_, weight in getattr(nx, f"read_{to}")(path).edges(data="weight")] == weights


def test_a_truncated_edge_list_of_ours_is_noticed(tmp_path, refusal):
    write(make_graph([(1, 2), (2, 3)]), tmp_path / "g.txt")
    assert "truncated" in refusal((tmp_path / "g.txt").read_text()[:-4])


@pytest.mark.parametrize("suffix", ["tsv", "csv"])
def test_a_table_holds_every_kind_of_column(tmp_path, suffix):
    columns = {
        "signed": np.array([-(2**63), 0, 2**63 - 1]),
        "unsigned": np.array([2**64 - 1, 10, 9], np.uint64),
        "masked": np.ma.array(np.array([1, 2, 3], np.int32), mask=[False, True, False]),
        "float": np.array([0.1 + 0.2, 1e-30, 0.5]),
        "text": np.array(['a,"b"\tc', None, "é\n"], object),
    }
    write_table([columns, {name: column[:0] for name, column in columns.items()}], tmp_path / f"t.{suffix}")
    assert table(tmp_path / f"t.{suffix}") == [
        list(columns),
        ["-9223372036854775808", "18446744073709551615", "1", "0.30000000000000004", 'a,"b"\tc'],
        ["0", "10", "", "1e-30", ""],
        ["9223372036854775807", "9", "3", "0.5", "é\n"],
    ]
    write_table([columns], tmp_path / "t.parquet")
    assert pq.read_table(tmp_path / "t.parquet").to_pydict() == {n: c.tolist() for n, c in columns.items()}


def test_a_long_table_keeps_its_order(tmp_path):
    write_table([{"n": np.arange(200_000)}], tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text().split() == ["n", *map(str, range(200_000))]


def test_formulas_stay_text(tmp_path):
    names = np.array(["=1+1", "@SUM(A1)", "-2+3", "@handle", "-5"], object)
    for name, guarded in (("t.csv", 4), ("t.tsv", 3)):
        write_table([{"name": names}], tmp_path / name)
        assert [row[0] for row in table(tmp_path / name)[1:]] == [*("'" + names[:guarded]), *names[guarded:]]


@given(
    st.lists(st.text("'=+-@ 1a", min_size=1, max_size=4), unique=True, min_size=1),
    st.sampled_from(["tsv", "csv"]),
)
def test_guarded_names_stay_distinct(tmp_path, names, suffix):
    names = sorted({*names, *(f"'{name}" for name in names)})
    write_table([{"name": np.array(names, object)}], tmp_path / f"t.{suffix}")
    assert len({row[0] for row in table(tmp_path / f"t.{suffix}")[1:]}) == len(names)


def test_a_failure_leaves_the_old_file_and_no_other(tmp_path):
    (tmp_path / "t.tsv").write_text("old")
    with pytest.raises(InputError, match="NUL"):
        write_table([{"name": np.array([name], object)} for name in ("a", "b\0")], tmp_path / "t.tsv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
