"""One rule for the values on edges, whatever holds them."""

import json
import math
import tempfile
import tracemalloc
from collections import defaultdict
from itertools import combinations, product
from pathlib import Path

import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import scancore
from scancore.formats import parser
from scancore.formats.read import read
from scancore.graph import store
from scancore.graph.reorder import reorder
from tests.formats.checks import assert_graph, remarks, weights_of

SIZE = 7  # vertices, numbered from 0


def text(top, pattern, first=0):
    def save(rows, path):
        lines = (pattern.format(u + first, v + first, weight) for u, v, weight in rows)
        path.write_text("\n".join([top.format(n=SIZE, m=len(rows)), *lines]).lstrip("\n") + "\n")

    return save


def frame(rows):
    return pd.DataFrame(rows, columns=["source", "target", "weight"])


def networkx(rows):
    (graph := nx.Graph()).add_nodes_from(range(SIZE))
    graph.add_weighted_edges_from(rows)
    return graph


def dense(rows, absent=0.0):
    matrix = np.full((SIZE, SIZE), absent)
    for u, v, weight in rows:
        matrix[u, v] = matrix[v, u] = weight
    return matrix


def melted(rows, absent):
    return frame([(u, v, value) for (u, v), value in np.ndenumerate(dense(rows, absent))])


def stored(rows):
    """Every cell is stored, the zeros too."""
    return scipy.sparse.coo_array(
        (dense(rows).ravel(), tuple(zip(*product(range(SIZE), repeat=2), strict=True)))
    )


def in_networkit(rows):
    graph = networkit.Graph(SIZE, weighted=True)
    for row in rows:
        graph.addEdge(*row)
    return graph


def metis(rows, path):
    lists = (
        " ".join(f"{v + 1} {data['weight']}" for v, data in row.items())
        for row in networkx(rows).adj.values()
    )
    path.write_text("\n".join([f"{SIZE} {len(rows)} 1", *lists]) + "\n")


def ligra(rows, path):
    matrix = scipy.sparse.csr_array(
        ([w for *_, w in rows], ([u for u, *_ in rows], [v for _, v, _ in rows])), (SIZE, SIZE)
    )
    numbers = [SIZE, len(rows), *matrix.indptr[:-1], *matrix.indices, *matrix.data]
    path.write_text("\n".join(map(str, ["WeightedAdjacencyGraph", *numbers])))


def through(writer):
    return lambda rows, path: writer(networkx(rows), path)


def as_json(layout):
    return lambda rows, path: path.write_text(json.dumps(layout(networkx(rows))))


def as_store(order, counted=False):
    def save(rows, path):
        graph = reorder(scancore.as_graph(networkx(rows)), order)
        scancore.count(graph).write(path) if counted else store.save(graph, path)

    return save


LIST_FILES = {
    "headed.csv": text("weight,target,source", "{2},{1},{0}"),
    "snap.txt": text("# Nodes: {n} Edges: {m}", "{}\t{}\t{:.18e}\t1600000000"),
    "out.konect": text("% sym weighted", "{} {} {} 5"),
    "later.csv": text("from,to,id,kind,Weight", '{},{},3,x,"{}"'),
    "g.gr": text("p sp {n} {m}", "a {} {} {}", 1),
    "list.dl": text("dl n={n} format=edgelist1 data:", "{} {} {}", 1),
    "list.net": text("*Vertices {n}\n*Edges", "{} {} {}", 1),
    "g.lgl": text("", "# {}\n{} {}"),
    "g.graph": metis,
    "ligra": ligra,
    "indexed.csv": lambda rows, path: frame(rows).to_csv(path),
    "commas.csv": lambda rows, path: frame(rows).to_csv(path, sep=";", decimal=",", index=False),
    "g.xlsx": lambda rows, path: frame(rows).to_excel(path),
    "g.parquet": lambda rows, path: frame(rows).to_parquet(path),
    "grouped.parquet": lambda rows, path: frame(rows).groupby(["source", "target"]).sum().to_parquet(path),
    "records.npy": lambda rows, path: np.save(path, frame(rows).to_records(index=False)),
    "columns.npz": lambda rows, path: np.savez(path, **frame(rows)),
    "nx.edgelist": through(nx.write_edgelist),
    "nx.multiline": through(nx.write_multiline_adjlist),
    "nx.gml": through(nx.write_gml),
    "nx.graphml": through(nx.write_graphml),
    "nx.gexf": through(nx.write_gexf),
    "links.json": as_json(lambda graph: nx.node_link_data(graph, edges="links")),
    "g.cyjs": as_json(nx.cytoscape_data),
    "g.csr": as_store("random"),
    "g.counts": as_store("rev_deg", counted=True),
}
LIST_OBJECTS = {
    "triples": list,
    "records": lambda rows: frame(rows).to_dict("records"),
    "frame": frame,
    "grouped": lambda rows: frame(rows).groupby(["source", "target"]).agg(total=("weight", "sum")),
    "series": lambda rows: frame(rows).set_index(["source", "target"])["weight"],
    "polars": lambda rows: pl.from_pandas(frame(rows)),
    "networkx": networkx,
    "edge view": lambda rows: networkx(rows).edges(data=True),
    "node-link": lambda rows: nx.node_link_data(networkx(rows), edges="edges"),
    "igraph": lambda rows: igraph.Graph(
        SIZE, [row[:2] for row in rows], edge_attrs={"weight": [row[2] for row in rows]}
    ),
    "networkit": in_networkit,
    "graph": lambda rows: scancore.as_graph(rows),
}
MATRIX_FILES = {
    "stored.mtx": lambda rows, path: scipy.io.mmwrite(path, stored(rows), precision=17),
    "dense.npy": lambda rows, path: np.save(path, dense(rows, np.inf)),
    "sparse.npz": lambda rows, path: scipy.sparse.save_npz(path, stored(rows)),
    "g.mat": lambda rows, path: scipy.io.savemat(path, {"A": dense(rows)}),
    "bare.txt": lambda rows, path: np.savetxt(path, dense(rows)),
    "labelled.csv": lambda rows, path: pd.DataFrame(dense(rows, np.nan)).to_csv(path, na_rep="NA"),
    "matrix.parquet": lambda rows, path: pd.DataFrame(dense(rows)).rename(columns=str).to_parquet(path),
    "melted.csv": lambda rows, path: melted(rows, 0.0).to_csv(path, index=False),
    "blanks.tsv": lambda rows, path: melted(rows, np.nan).to_csv(path, sep="\t", index=False),
    "full.dl": lambda rows, path: np.savetxt(path, dense(rows), header=f"dl n={SIZE} data:", comments=""),
    "full.net": lambda rows, path: np.savetxt(
        path, dense(rows), header=f"*Vertices {SIZE}\n*Matrix", comments=""
    ),
}
MATRIX_OBJECTS = {
    "dense": lambda rows: dense(rows, np.nan),
    "nested": lambda rows: dense(rows).tolist(),
    "coo": stored,
    "csr": lambda rows: scipy.sparse.csr_matrix(dense(rows)),
    "square frame": lambda rows: pd.DataFrame(dense(rows)).iloc[:, ::-1],
    "long frame": lambda rows: melted(rows, 0.0),
    "stacked": lambda rows: pd.DataFrame(dense(rows)).stack(),
}
FROM_ONE = {"g.gr", "list.dl", "list.net", "g.graph", "stored.mtx", "g.mat", "full.dl", "full.net"}

weights = st.sampled_from([0.0, 1.0, -2.0, 0.7, 3e-7]) | st.floats(-1e3, 1e3).map(
    lambda x: float(f"{x:.15g}")
)
# A path keeps every vertex in the lists, and one pair is left out, or they would be matrices.
PATH = [(vertex, vertex + 1) for vertex in range(SIZE - 1)]
graphs = st.builds(
    lambda path, others: [
        (*pair, weight) for pair, weight in {**dict(zip(PATH, path, strict=True)), **others}.items()
    ],
    st.lists(weights, min_size=SIZE - 1, max_size=SIZE - 1).map(lambda path: [2.5, *path[1:]]),
    st.dictionaries(st.sampled_from(list(combinations(range(SIZE), 2))[2:]), weights),
)


@pytest.mark.filterwarnings("ignore::scancore.ReadingWarning")
@pytest.mark.parametrize("name", [*LIST_FILES, *LIST_OBJECTS, *MATRIX_FILES, *MATRIX_OBJECTS])
@settings(max_examples=12)
@given(graphs, st.sampled_from([-1, 0.7, 2]))
def test_every_holder_gives_the_same_graph(tmp_path, name, rows, least):
    if save := (LIST_FILES | MATRIX_FILES).get(name):
        save(rows, source := Path(tempfile.mkdtemp(dir=tmp_path), name))
    else:
        source = (LIST_OBJECTS | MATRIX_OBJECTS)[name](rows)
    is_list, first = name in LIST_FILES | LIST_OBJECTS, int(name in FROM_ONE)
    expected = {(u + first, v + first): weight for u, v, weight in rows if is_list or weight}
    graph = scancore.as_graph(source)
    assert weights_of(graph) == expected and graph.ids.tolist() == list(range(first, first + SIZE))
    heavy = {edge: weight for edge, weight in expected.items() if weight >= least}
    assert weights_of(scancore.as_graph(source, min_weight=least)) == heavy
    bare = scancore.truss(source)  # it loads no weights
    assert list(zip(bare.u.tolist(), bare.v.tolist(), strict=True)) == sorted(expected)


@given(
    st.lists(
        st.tuples(st.integers(0, 40), st.integers(30, 45), st.integers(-8, 8).map(lambda n: n / 4)),
        max_size=30,
    ),
    st.floats(-2, 2),
    st.sampled_from(["{}", "v{}"]),
    st.sampled_from([sum, max]),
)
def test_repeats_are_combined_and_filtered_wherever_blocks_end(
    load, monkeypatch, rows, least, spelling, combine
):
    monkeypatch.setattr(parser, "BLOCK_BYTES", 40)
    name, arcs, edges = int if spelling == "{}" else spelling.format, defaultdict(list), defaultdict(list)
    rows = [
        (name(u), name(v), w)
        for u, v, w in [(98, 99, 3), *rows, *rows[:3], *((v, u, 1) for u, v, _ in rows[:2])]
    ]
    for u, v, weight in rows:
        arcs[u, v].append(weight)
    for (u, v), repeats in arcs.items():
        edges[min(u, v), max(u, v)].append(max(repeats) if u == v else combine(repeats))
    heavy = {edge: max(both) for edge, both in edges.items() if max(both) >= least}
    content = "w,source,target\n" + "".join(f"{w},{u},{v}\n" for u, v, w in rows)
    graph = load(content, min_weight=least, repeated=combine.__name__, threads=2, keep_weights=True)
    assert_graph(graph, heavy)
    assert weights_of(graph) == {(u, v): weight for (u, v), weight in heavy.items() if u != v}


def test_a_sum_does_not_depend_on_the_order_of_the_rows():
    rows = [(1, 2, weight) for weight in (0.1, 1e16, 0.3, -1e16, 0.7)]
    assert len({scancore.as_graph(rows[at:] + rows[:at]).weights[0] for at in range(5)}) == 1


@given(
    st.lists(st.floats(allow_nan=False), min_size=1),
    st.sampled_from(["{!r}", "{:.18e}", "{:f}", "{:+.19E}", "{:.3e}"]),
)
def test_weights_are_parsed_to_the_last_bit(load, numbers, spelling):
    cells = [cell for cell in map(spelling.format, [2.0, *numbers]) if len(cell) < 60]
    content = "source,target,weight\n" + "".join(
        f"{row},{row + 1},{cell}\n" for row, cell in enumerate(cells)
    )
    assert list(weights_of(load(content, keep_weights=True)).values()) == list(map(float, cells))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1 2 5\n2 3 7\n", [5, 7]),
        ("a,b,year,calls\n1,2,2001,5\n2,3,2002,7\n", [5, 7]),
        ("a,b,edge_id,calls\n1,2,1,5\n2,3,2,7\n", [5, 7]),
        ("a,b,score,weight\n1,2,1,5\n2,3,2,7\n", [5, 7]),
        ("a,b,w\n1,2,5\n2,3,NA\n", [5, math.nan]),
        ("*Vertices 3\n*Edges\n1 2 5\n2 3\n", [5, 1]),
        (
            '<gexf><graph><edges><edge source="1" target="2" weight="5"/>'
            '<edge source="2" target="3"/></edges></graph></gexf>',
            [5, 1],
        ),
        (
            '<graphml><key id="n" for="node" attr.name="weight"><default>9</default></key>'
            '<key id="k" for="edge" attr.name="weight"><default>7</default></key><graph>'
            '<edge source="1" target="2"><data key="k">5</data></edge>'
            '<edge source="2" target="3"/></graph></graphml>',
            [5, 7],
        ),
        ("%%MatrixMarket matrix coordinate complex general\n3 3 3\n1 2 0 5\n2 3 3 4\n1 3 0 0\n", [5, 5]),
        ("1 2 1\n2 3 1\n", None),
        ("1 2 1600000000\n2 3 1600000020\n", None),
        ("a,b,distance\n1,2,5\n2,3,7\n", None),
        ("a,b,calls,texts\n1,2,5,3\n2,3,7,1\n", None),
        ("1,2,x\n2,3,y\n", None),
        ("% sym unweighted\n1 2 1 5\n2 3 1 7\n1 2 1 9\n", None),
    ],
)
def test_which_values_are_weights(load, content, expected):
    graph = load(content, keep_weights=True)
    assert graph.edges == 2 and ("weights" in remarks(graph)) == bool(expected)
    assert (
        graph.weights is None
        if expected is None
        else np.array_equal(graph.weights[::2], expected, equal_nan=True)
    )


def test_32_bits_keep_their_precision_through_a_store(tmp_path):
    rows = frame([(1, 2, 0.7), (2, 3, 0.699)]).astype({"weight": "float32"})
    store.save(scancore.as_graph(rows), tmp_path / "g.csr")
    rows.to_parquet(tmp_path / "g.parquet")
    for source in (rows, *tmp_path.iterdir()):
        assert_graph(scancore.as_graph(source, min_weight=0.7), [(1, 2)])


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("a,b,w\n1,2,1\n1,3\n", {}, "line 3 has no weight in the column 'w'"),
        ("1 2\n1 3\n", {}, "there are no weights"),
        ("1 2 1\n1 3 NaN\n", {}, "line 2 has no weight in column 3"),
        ("1 2 1\n1 4 1\n1 3 x\n", {}, "line 3: 'x' in column 3 is no number"),
        ('a,b,w\n1,2,5\n1,3,"1,234"\n', {}, "'1,234' in the column 'w' is no number"),
        ("a,b,calls,texts\n1,2,5,3\n", {}, "any of 'calls', 'texts'; name one with --weight"),
        ("a,b,c\n1,2,3\n", {"weight": "d"}, "no column 'd'"),
        ("a,b,c\n1,2,3\n", {"weight": 2}, "is an end"),
        ("3 2\n2\n1 3\n2\n", {}, "there are no weights"),
    ],
)
def test_a_missing_weight_is_never_guessed(refusal, content, options, cause):
    assert cause in refusal(content, min_weight=1, **options)


def test_a_store_names_an_edge_without_a_weight(tmp_path):
    store.save(scancore.as_graph([("a", "b", 2), ("b", "c", None)]), tmp_path / "g.csr")
    with pytest.raises(scancore.InputError, match="between 'b' and 'c' has no weight"):
        scancore.read(tmp_path / "g.csr", min_weight=1)


def test_without_weights_every_row_and_stored_entry_is_an_edge():
    rows = [(0, 1, 2.0)]
    for source, edges in (
        (melted(rows, 0.0), 21),
        (stored(rows), 21),
        (dense(rows), 1),
        (scancore.count(rows), 1),
    ):
        graph = scancore.as_graph(source, weights=False)
        assert graph.edges == edges and graph.weights is None


@pytest.mark.filterwarnings("ignore::scancore.ReadingWarning")
def test_every_pair_of_two_sets_is_a_matrix_too():
    rows = [(site, bird, int(site + bird in ("Ax", "Bx", "By"))) for site in "ABC" for bird in "xyz"]
    assert_graph(scancore.as_graph(rows), ["Ax", "Bx", "By"], "Cz")


@pytest.mark.filterwarnings("ignore::scancore.ReadingWarning")
def test_entries_cancel_in_a_sparse_matrix_but_rows_of_a_table_do_not(load):
    rows = [(1, 2, 3), (1, 2, -3), (1, 3, 0), (1, 4, 2), (2, 3, 1), (2, 4, 0), (3, 4, 5)]
    others, (u, v, values) = [(1, 4), (2, 3), (3, 4)], np.array(rows).T
    text = "".join("{} {} {}\n".format(*row) for row in rows)
    assert_graph(scancore.as_graph(scipy.sparse.coo_array((values, (u, v)), (5, 5))), others, [0])
    assert_graph(load(f"%%MatrixMarket matrix coordinate real general\n4 4 7\n{text}"), others)
    assert_graph(load(f"source target weight\n{text}"), [(1, 2), *others])


def test_ends_of_unequal_lengths_are_refused(tmp_path):
    np.savez(tmp_path / "g.npz", source=[0], target=[1, 2])
    with pytest.raises(scancore.InputError, match="equally long"):
        read(tmp_path / "g.npz")


def test_a_long_table_that_lists_every_pair_is_a_matrix_in_any_order(load):
    rows = [(u, v, int(abs(u - v) == 1)) for u in range(90) for v in range(90)]
    rows = [rows[at] for at in np.random.default_rng(0).permutation(len(rows))]
    assert_graph(load("".join("{} {} {}\n".format(*row) for row in rows)), [(v, v + 1) for v in range(89)])


def test_a_full_matrix_is_never_quietly_one_group(tmp_path):
    correlations = np.where(np.add.outer(*[np.arange(6) // 3] * 2) == 1, -0.02, 0.9)
    scancore.count(correlations).write(saved := tmp_path / "g.counts")
    for source in (correlations, pd.DataFrame(correlations).stack(), saved, scancore.count(correlations)):
        assert scancore.communities(source).sizes == {0: 3, 3: 3}
        for find in (scancore.cluster, scancore.sweep):
            with pytest.raises(scancore.InputError, match=r"joins every two.*`min_weight`.*weights=False"):
                find(source)
        assert scancore.cluster(source, 0.5, 2, min_weight=0.5).sizes == {0: 3, 3: 3}
        assert scancore.cluster(source, 0.5, 2, weights=False).sizes == {0: 6}
    assert scancore.cluster(np.ones((6, 6)), 0.5, 2).sizes == {0: 6}


def test_weights_that_are_not_needed_are_not_held(tmp_path, monkeypatch):
    monkeypatch.setattr(parser, "BLOCK_BYTES", 1 << 16)
    ends = np.random.default_rng(0).integers(50_000, size=(600_000, 2)).tolist()

    def peak(pattern, **options):
        (tmp_path / "g.txt").write_text("".join(pattern.format(*pair) for pair in ends))
        read(tmp_path / "g.txt", threads=1, **options)  # it may have to compile
        tracemalloc.start()
        read(tmp_path / "g.txt", threads=1, **options)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak("{} {} 2.5\n") < peak("{} {}\n") + 6 * len(ends) < peak("{} {} 2.5\n", keep_weights=True)
