"""Where the plain reading leaves data unexplained, the reader asks, and each flag leads to a right graph."""

import gzip
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from scipy.spatial import KDTree

import scancore
from scancore import InputError
from scancore.formats.write import write
from tests.formats.checks import assert_graph, weights_of

KARATE = nx.karate_club_graph()


def nearest(seed, count, points=60):
    """The distances and the indices of each point's neighbours, itself first."""
    chance = np.random.default_rng(seed)
    cloud = chance.normal(size=(points, 4)) + 6 * chance.integers(0, 2, (points, 1))
    return KDTree(cloud).query(cloud, count + 1)


def sparse(values, indices):
    rows = np.repeat(np.arange(len(indices)), indices.shape[1])
    return scipy.sparse.csr_array((values.ravel(), (rows, indices.ravel())), (len(indices),) * 2)


@pytest.mark.parametrize("count", [3, 4, 10])
@pytest.mark.parametrize("seed", range(3))
def test_a_table_of_nearest_neighbours(tmp_path, seed, count):
    indices = nearest(seed, count)[1]
    edges = [(u, v) for u, *row in indices.tolist() for v in row]
    np.savetxt(text := tmp_path / "g.txt", indices[:, 1:], "%d")
    np.save(array := tmp_path / "g.npy", indices[:, 1:])
    (frame := pd.DataFrame(indices[:, 1:])).to_parquet(parquet := tmp_path / "g.parquet")
    for source in (text, array, parquet, frame, indices[:, 1:], indices[:, 1:].tolist()):
        with pytest.raises(InputError, match="adjlist-from-0"):
            scancore.as_graph(source)
        assert_graph(scancore.as_graph(source, format="adjlist-from-0"), edges)
    frame.add_prefix("V").to_csv(tmp_path / "g.csv")
    with pytest.raises(InputError, match='format="adjlist", with two_mode'):
        scancore.read(tmp_path / "g.csv")
    assert_graph(scancore.read(tmp_path / "g.csv", "adjlist"), edges)


def test_rows_counted_from_the_wrong_number_are_refused(refusal):
    assert "not among the 3 rows" in refusal("1 2\n0 2\n0 1\n", format="adjlist-from-1")


@pytest.mark.parametrize(
    "content", ["a,b,c\nb,c,d\nc,d,a\nd,a,b\nb,d,e\n", "0 1 2 3 4 5\n1 2 3 4 5 0\n9 9 8 9 9 8\n"]
)
def test_further_ends_and_wide_tables_are_asked_about(refusal, content):
    assert "--columns 1,2" in refusal(content)


def test_weights_in_the_range_of_the_ids_are_still_weights(load):
    weights = np.random.default_rng(0).integers(0, 34, 78)
    assert_graph(
        load("".join(f"{u} {v} {w}\n" for (u, v), w in zip(KARATE.edges, weights, strict=True))), KARATE.edges
    )


def test_sources_and_targets_as_two_sequences():
    ends = nx.to_scipy_sparse_array(KARATE).nonzero()
    for source in (ends, np.array(ends).tolist(), zip(*KARATE.edges, strict=True)):
        assert_graph(scancore.as_graph(source), KARATE.edges)
    assert weights_of(scancore.as_graph(scipy.sparse.find(np.triu([[0, 2, 3, 4, 5]] * 5)[:1]))) == {
        (0, v): v + 1 for v in range(1, 5)
    }
    with pytest.raises(InputError, match="zip"):
        scancore.as_graph([[0, 1, 2], [1, 2, 0]])
    assert weights_of(scancore.as_graph([(0, 1, 2), (1, 2, 5)])) == {(0, 1): 2, (1, 2): 5}


@pytest.mark.parametrize(("patients", "drugs", "rows"), [(1000, 600, 1500), (300, 10, 200), (50, 50, 400)])
@pytest.mark.parametrize("skew", [1, 4])
def test_two_numberings_are_never_merged(patients, drugs, rows, skew):
    for seed in range(20):
        numbers = np.random.default_rng(seed).random((rows, 2)) ** skew * [patients, drugs]
        with pytest.raises(InputError, match="two_mode=True"):
            scancore.as_graph(
                pd.DataFrame(numbers.astype(int), columns=["patient", "drug"]).drop_duplicates()
            )


def test_triples_keep_their_labels_and_a_column_of_kinds_is_no_weight(load):
    assert scancore.as_graph([[2, "2", 1.5], ["2", 3, 2], [3, 4, 1], [4, 2, 1]]).vertices == 4
    graph = load("source,target,type\na,b,friend\nb,c,kin\nc,a,2\n", keep_weights=True)
    assert scancore.communities(graph).communities == 1


def test_an_incidence_list_is_asked_about_and_a_grown_graph_is_not(load, refusal):
    rows = "".join(f"{end + 1}\t{edge}\t1\n" for edge, ends in enumerate(KARATE.edges, 1) for end in ends)
    assert "--two-mode" in refusal(rows)
    assert load(rows, two_mode=True).vertices == 34 + 78
    grown = [*nx.barabasi_albert_graph(200, 2, 1).edges, *((u, u) for u in range(8))]
    assert load("".join(f"{u} {v}\n" for u, v in grown)).vertices == 200


def test_several_graphs_of_the_open_graph_benchmark(tmp_path):
    (tmp_path / "edge.csv.gz").write_bytes(gzip.compress(b"0,1\n0,1\n"))
    (sizes := tmp_path / "num-edge-list.csv.gz").write_bytes(gzip.compress(b"1\n1\n"))
    with pytest.raises(InputError, match="several graphs"):
        scancore.read(tmp_path, member="edge.csv.gz")
    sizes.write_bytes(gzip.compress(b"2\n"))
    assert scancore.read(tmp_path, member="edge.csv.gz").edges == 1
    sizes.write_bytes(gzip.compress(b"1\n1\n")[:-9])
    with pytest.raises(InputError, match=r"num-edge-list\.csv\.gz: the gz data is truncated or corrupt"):
        scancore.read(tmp_path, member="edge.csv.gz")


def test_a_size_line_above_pairs_is_matrix_market(load, refusal):
    graph = load("6 6 3\n2 1\n3 1\n4 3\n", forward_arcs_only=True)
    assert (graph.notes["format"], graph.vertices, graph.edges) == ("mtx", 6, 3)
    assert "promises 9 entries and the file holds 3" in refusal("6 6 9\n2 1\n3 1\n4 3\n")


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("g.txt", b"1 2 3\n" * 6000 + b"1 2 x\n1 2 \xa35\n", 6002),
        ("g.graph", b"2 1 1\n% a note\n2 5\n1 \xa35\n", 4),
        ("g.col", b"p edge 2 1\ne 1 2\nz \xe9\n", 3),
        ("g.json", b'{"edges": [\n{"source": "Ren\xe9", "target": "b"}]}', 2),
    ],
    ids=["weight", "metis", "dimacs", "json"],
)
def test_no_bytes_are_decoded_leniently(refusal, name, content, line):
    assert f"line {line}: the text is not UTF-8" in refusal(content, name, keep_weights=True)


def test_ignored_values_are_not_looked_at(load):
    content = "p sp 3 3\na 1 2 $5\na 2 1 7\na 2 3 7\n"
    assert load(content, weights=False, keep_weights=True).notes["remarks"] == []
    graph = load(content, repeated="count", min_weight=2, keep_weights=True)
    assert graph.weights.tolist() == [2, 2]
    assert graph.notes["remarks"] == ["kept the 1 of 2 edges whose weight is at least 2"]


@pytest.mark.parametrize("twin", ["Zoé\xa0Li", "Zoe\u0301 Li", "\ufeffZoé Li", "Zoé Li\u2009"])
def test_names_that_only_look_alike(load, refusal, twin):
    content = f"source,target\nZoé Li,Ben\nBen,{twin}\n"
    assert "line 3" in refusal(content) and "edges-names" in refusal(content)
    assert load(content, format="edges-names").vertices == 3


@pytest.mark.parametrize(
    "content",
    [",René,Al\nRené,0,1\nAl,1,0\n", '*Vertices 2\n1 "é"\n2 b\n*Edges\n1 2\n', "a b\n" * 600_000 + "b é\n"],
    ids=["matrix", "pajek", "late"],
)
def test_text_is_strictly_utf8(refusal, content):
    line = content.partition("é")[0].count("\n") + 1
    assert f"line {line}: the text is not UTF-8" in refusal(content.encode("latin-1"), two_mode=False)


def test_a_count_above_the_rows(load, refusal):
    assert "--header" in refusal("3\n0 1 5\n1 2 0\n2 3 1\n")
    assert load("3\n0 1 5\n1 2 0\n2 3 1\n", header=True).edges == 3


@pytest.mark.filterwarnings("ignore::scancore.ReadingWarning")
@pytest.mark.parametrize("heading", ["weight", "amount"])
@pytest.mark.parametrize("weight", ["1,200", "$5", "1,200,000", "12%"])
def test_weights_that_are_no_numbers_stop_whatever_needs_them(tmp_path, heading, weight):
    frame = pd.DataFrame({"source": list("abc"), "target": list("bca"), heading: [weight, weight, "7"]})
    frame.to_csv(path := tmp_path / "g.csv", index=False)
    write(scancore.read(path), store := tmp_path / "g.csr")
    for source in (path, frame, store):
        assert scancore.count(source).triangles == 1
        assert scancore.communities(source, weights=False).communities == 1
        with pytest.raises(InputError, match="is no number"):
            scancore.communities(source)
        with pytest.raises(InputError, match="is no number"):
            write(scancore.as_graph(source), tmp_path / "out.txt")


@pytest.mark.parametrize("seed", range(3))
def test_distances_and_points_are_not_taken_for_strengths(seed):
    distances, indices = (table[:, 1:] for table in nearest(seed, 10, 200))
    with pytest.raises(InputError, match="may be distances"):
        scancore.communities(sparse(distances, indices))
    assert scancore.communities(sparse(distances, indices), min_weight=0).communities > 1
    assert scancore.communities(sparse(np.exp(-distances), indices)).communities > 1
    points = pd.DataFrame(distances, [f"cell{row}" for row in range(200)]).add_prefix("PC")
    for table, cause in ((points, "may be points"), (points[["PC1", "PC2"]], "measurements")):
        with pytest.raises(InputError, match=cause):
            scancore.communities(table)


def test_equal_points_keep_their_neighbours():
    distances, indices = (table[:, 1:] for table in nearest(0, 5))
    distances[:12] = 0
    with pytest.raises(InputError, match="some are 0"):
        scancore.count(sparse(distances, indices))
    assert scancore.as_graph(sparse(distances, indices), weights=False).degrees.min() >= 5


@pytest.mark.filterwarnings("ignore::scancore.ReadingWarning")
def test_json_is_read_as_networkx_reads_it(load):
    links = [{"source": 1, "target": 2}, {"source": 2, "target": 0}]
    document = {"nodes": [{"id": 2}, {"id": 1}, {"id": 5}], "links": links}
    assert_graph(load(json.dumps(document), "g.json"), [(1, 2), (2, 0)], [5])
    named = nx.path_graph("abc")
    nx.set_node_attributes(named, dict(zip("abc", "xyz", strict=True)), "id")
    assert_graph(scancore.as_graph(nx.cytoscape_data(named)), ["ab", "bc"])


@pytest.mark.parametrize("two_mode", [None, True])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_matrix_market_is_read_as_scipy_reads_it(tmp_path, symmetry, two_mode):
    entries = "4 4 5\n2 1 1\n2 1 -1\n3 2 -2\n3 1 4\n4 1 0.5\n"
    (path := tmp_path / "g.mtx").write_text(f"%%MatrixMarket matrix coordinate real {symmetry}\n{entries}")
    ours, theirs = (scancore.as_graph(one, two_mode=two_mode) for one in (path, scipy.io.mmread(path)))
    assert ours.neighbours.tolist() == theirs.neighbours.tolist()
    assert ours.weights.tolist() == theirs.weights.tolist()
    assert scancore.coreness(path, two_mode=two_mode).edges == theirs.edges


def test_repeated_count(tmp_path):
    (path := tmp_path / "g.csv").write_text("source,target,weight\na,b,9\nb,a,0\na,b,x\nb,c,9\n")
    assert weights_of(scancore.read(path, repeated="count")) == {("a", "b"): 3, ("b", "c"): 1}
    assert_graph(scancore.read(path, repeated="count", min_weight=2), ["ab"])
    assert weights_of(scancore.as_graph([(1, 2), (2, 1), (2, 3)], repeated="count")) == {(1, 2): 2, (2, 3): 1}
    for source in (scancore.as_graph(KARATE), nx.to_scipy_sparse_array(KARATE)):
        with pytest.raises(InputError, match='repeated="count"'):
            scancore.as_graph(source, repeated="count")
