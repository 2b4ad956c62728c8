"""The formats that declare their vertices: Matrix Market, METIS and ppSCAN's folder."""

import numpy as np
import pytest

from scancore.formats import parser
from scancore.formats.read import read
from scancore.support.errors import InputError
from tests.formats.checks import assert_graph

BANNER = "%%MatrixMarket matrix coordinate real general\n"
PATH = [(1, 2), (2, 4)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.txt", BANNER + "% note\n\n5 5 3\n1 2 0\n2 1 -.5\n2 4 1e3"),
        (
            "g.txt",
            "\ufeff%MatrixMarket matrix coordinate pattern symmetric \r\n 5  5 2\r\n2 1\r\n4\t2\r\n\r\n",
        ),
        ("g.txt", "5 5 2\n2 1\n4 2\n"),
        ("G.MTX", "5 5 2\n2 1 7\n4 2 7\n"),
        ("g.graph", "5 2\n2\n1 4\n\n2\n\n"),
        ("g.graph", "5 2\r2\r1 4\r\r2\r\r"),
        ("g.graph", "% note\r\r\n5 2 0\r\r\n2 \r\r\n% note\r\r\n1 4\r\r\n\r\r\n2\r\r\n\r\r\n\r\r\n"),
        ("g.graph", "5 2 1\n2 0.5\n1 0.5 4 9\n\n2 9\n\n"),
        ("g.graph", "5 2 010 2\n9 9 2\n9 9 1 4\n9 9\n9 9 2\n9 9"),
        ("g.graph", "5 2 111\n8 9 2 7\n8 9 1 7 4 7\n8 9\n8 9 2 7\n8 9\n"),
        ("g.graph", "5 2\n2\n4\n\n\n\n"),
        ("g.txt", "5 2\n2\n1 4\n\n2\n\n"),
    ],
)
@pytest.mark.parametrize("block", [3, 4, 5, 1000])
def test_ids_start_at_1_and_isolated_vertices_count(load, monkeypatch, name, content, block):
    monkeypatch.setattr(parser, "BLOCK_BYTES", block)
    assert_graph(load(content, name), PATH, range(1, 6))


@pytest.mark.parametrize(("name", "content"), [("g.mtx", BANNER + "0 0 0\n"), ("g.graph", "0 0")])
def test_an_empty_graph_is_valid(load, name, content):
    assert_graph(load(content, name), [])


def test_format_overrides_the_name(load):
    assert_graph(load("1 2\n2 4\n", "g.graph", format="edges"), PATH)
    assert_graph(load("4 4 2\n1 2 1\n2 4 1\n", format="mtx"), PATH, [3])


def test_a_metis_line_may_be_far_longer_than_a_row(load):
    leaves = 400_000
    graph = load(
        f"{leaves + 1} {leaves}\n{' '.join(map(str, range(2, leaves + 2)))}\n" + "1\n" * leaves, "g.graph"
    )
    assert graph.degrees[0] == graph.edges == leaves


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.mtx", "", "ends before"),
        ("g.mtx", BANNER + "3 4 1\n1 2 1\n", "line 2: the matrix is rectangular"),
        ("g.mtx", BANNER + "3 3 2\n1 2 1\n", "line 2: the header promises 2 entries and the file holds 1"),
        ("g.mtx", BANNER + "3 3 1\n1 2 1\n2 3 1\n", "promises 1 entries and the file holds 2"),
        ("g.mtx", BANNER + "3 3 99999999999999999999\n1 2 1\n", "truncated"),
        ("g.mtx", BANNER + "3 3 2\n1 2 1\n%\n0 2 1\n", "line 5: the entry (0, 2) is outside 1 to 3"),
        ("g.mtx", BANNER + "3 3 1\n1 4 1\n", "line 3: the entry (1, 4) is outside"),
        ("g.mtx", BANNER + "3 3 1\n1\n", "line 3: the row has only one field"),
        ("g.mtx", BANNER + "3 3 1\n1 x 1\n", "line 3: a vertex must be a plain whole number"),
        ("g.mtx", BANNER + "3000000000 3000000000 1\n1 2 1\n", "more than the limit"),
        ("g.mtx", BANNER + "40000000 40000000 1\n1 2 1\n", "more than the limit"),
        ("g.mtx", "%%MatrixMarket matrix array real general\n1 1\n1\n", "dense array"),
        ("g.mtx", "1 2\n2 3\n", "--format edges"),
        ("g.graph", "", "ends before"),
        ("g.graph", "3 1\n2\n1\n", "line 1: the header promises 3 vertices"),
        ("g.graph", "3 2\n2\n1\n\n", "line 1: the header promises 2 edges"),
        ("g.graph", "3 1\n2\n3\n\n", "2 neighbours that make 2"),
        ("g.graph", "2 1\n2\n1\n\n1\n", "line 5: there are more lines"),
        ("g.graph", "2 1\n2\n%\n3\n", "line 4: neighbours must be whole numbers from 1 to 2: '3'"),
        ("g.graph", "2 1\n1\n0\n", "line 3: neighbours must be"),
        ("g.graph", "2 1\n18446744073709551618\n1\n", "line 2: neighbours must be"),
        ("g.graph", "2 1 1\n2 5\n1\n", "line 3: a weight"),
        ("g.graph", "2 1 7\n2\n1\n", "line 1: expected METIS's"),
        ("g.graph", "3000000000 1\n2\n1\n", "more than the limit"),
        ("g.graph", "2000000000 1\n2\n1\n", "promises 2,000,000,000 vertices"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, name, content, cause):
    assert cause in refusal(content, name)


def save_ppscan(folder, degree_file, neighbours):
    np.array(degree_file, "<i4").tofile(folder / "b_degree.bin")
    np.array(neighbours, "<i4").tofile(folder / "b_adj.bin")
    return folder


def test_a_ppscan_folder_or_either_of_its_files(tmp_path):
    save_ppscan(tmp_path, [4, 4, 4, 2, 1, 0, 1], [3, 1, 0, 0])
    for name in ("", "b_adj.bin", "b_degree.bin"):
        assert_graph(graph := read(tmp_path / name), [(0, 1), (0, 3)], [2])
        assert graph.notes["repeats_dropped"] == 0


@pytest.mark.parametrize(
    ("degree_file", "neighbours", "cause"),
    [
        ([4, 2], [], "b_degree.bin is truncated"),
        ([8, 2, 2, 1, 1], [1, 0], "must start with 4"),
        ([4, -1, 2, 1, 1], [1, 0], "b_degree.bin is truncated"),
        ([4, 2, 2, 1, 1], [1], "b_adj.bin is truncated"),
        ([4, 2, 2, 3, -1], [1, 0], "degrees add up to"),
        ([4, 2, 2, 1, 1], [2, 0], "names vertex 2 of 2"),
        ([4, 3, 2, 1, 1, 0], [1, 2], "only one of their ends"),
    ],
)
def test_a_damaged_ppscan_folder_is_refused(tmp_path, degree_file, neighbours, cause):
    with pytest.raises(InputError, match=cause):
        read(save_ppscan(tmp_path, degree_file, neighbours))
