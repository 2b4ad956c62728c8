"""--min-weight, and the remark on weights that are ignored."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import scancore
from scancore.formats import parser
from tests.formats.checks import assert_graph, remarks

ROWS = [(1, 2, 0.7), (2, 3, 0.25), (3, 4, 12.0), (4, 5, -1.0), (5, 1, 0.7), (1, 3, 0.699), (2, 5, 3.0)]
HEAVY = [(u, v) for u, v, weight in ROWS if weight >= 0.7]
FRAME = pd.DataFrame(ROWS, columns=["a", "b", "weight"])
NETWORKX = nx.from_pandas_edgelist(FRAME, "a", "b", "weight")


def lines(top, pattern):
    return lambda path: path.write_text(top + "".join(pattern.format(*row) + "\n" for row in ROWS))


SAVERS = {
    "plain.txt": lines("", "{} {} {}"),
    "sized.txt": lines("5 7\n", "{} {} {:e}"),
    "snap.txt": lines("# Nodes: 5 Edges: 7\n", "{}\t{}\t{}\t99"),
    "later.csv": lines("from,to,kind,Weight\n", '{},{},x,"{}"'),
    "g.mtx": lines("%%MatrixMarket matrix coordinate real general\n5 5 7\n", "{} {} {}"),
    "g.gr": lines("p sp 5 7\n", "a {} {} {}"),
    "g.dl": lines("dl n=5 format=edgelist1 data:\n", "{} {} {}"),
    "indexed.csv": FRAME.to_csv,
    "commas.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=",", index=False),
    "g.xlsx": FRAME.to_excel,
    "g.parquet": FRAME.astype({"weight": "float32"}).to_parquet,
    "g.npy": lambda path: np.save(path, FRAME.to_numpy()),
    "g.mat": lambda path: scipy.io.savemat(path, {"A": nx.to_scipy_sparse_array(NETWORKX)}),
    "matrix.csv": nx.to_pandas_adjacency(NETWORKX).to_csv,
    **{
        f"nx.{name}": lambda path, name=name: getattr(nx, f"write_{name}")(NETWORKX, path)
        for name in ("edgelist", "gml", "graphml", "gexf", "pajek")
    },
}


@pytest.mark.parametrize("name", SAVERS)
def test_light_edges_go_and_ignored_weights_are_named_once(tmp_path, name):
    SAVERS[name](tmp_path / name)
    graph = scancore.read(tmp_path / name, min_weight=0.7)
    assert_graph(graph, HEAVY)
    assert "kept the" in remarks(graph) and "ignored" not in remarks(graph)
    assert remarks(scancore.read(tmp_path / name)).count("are ignored") == 1


@pytest.mark.parametrize(
    "source",
    [FRAME, pl.from_pandas(FRAME), NETWORKX, igraph.Graph.TupleList(ROWS, weights=True)],
    ids=range(4),
)
def test_objects_in_memory(source):
    assert_graph(scancore.as_graph(source, min_weight=0.7), HEAVY)


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), st.floats(allow_nan=False)), max_size=20),
    st.floats(-2, 2),
    st.sampled_from(["{}", "v{}"]),
)
def test_rows_are_filtered_wherever_blocks_end(load, monkeypatch, rows, least, spelling):
    monkeypatch.setattr(parser, "BLOCK_BYTES", 40)
    name = int if spelling == "{}" else spelling.format
    content = "w,source,target\n" + "".join(f"{w!r},{name(u)},{name(v)}\n" for u, v, w in rows)
    graph = load(content, min_weight=least, weight="w", threads=2)
    assert_graph(graph, [(name(u), name(v)) for u, v, w in rows if w >= least])


@pytest.mark.parametrize(
    "content", ["1 2\n2 3\n", "a,b,year\n1,2,2001\n", "1,2,x\n2,3,y\n", "0 1 1\n1 0 0\n1 0 0\n"]
)
def test_a_file_without_weights_gets_no_remark(load, content):
    assert "weights" not in remarks(load(content))


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("1 2 1\n1 3\n", {}, "line 2: the row has no weight in column 3"),
        ("1 2\n1 3\n", {}, "no weight in column 3"),
        ("1 2 1\n1 3 NaN\n", {}, "line 2: 'NaN' in column 3 is no number"),
        ("a,b,c\n1,2,x\n", {}, "'x' in the column 'c' is no number"),
        ("a,b,c\n1,2,3\n", {"weight": "d"}, "no column 'd'"),
        ("a,b,c\n1,2,3\n", {"weight": 2}, "is an end"),
        ("*Vertices 2\n*Edges\n1 2\n", {}, "edge 1 has no weight"),
        ("3 2\n2\n1 3\n2\n", {}, "does not apply to the metis format"),
    ],
)
def test_a_missing_weight_is_never_guessed(refusal, content, options, cause):
    assert cause in refusal(content, min_weight=1, **options)
