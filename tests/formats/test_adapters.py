"""What is particular to each format that other tools write, and its faults."""

import io

import numpy as np
import openpyxl
import pytest
import scipy.io

from tests.formats.checks import assert_graph, remarks

MITAB = "\t".join(["{}", "{}", '"open', *"-" * 12]) + "\n"
LAUGHS = (
    '<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a {}>]><graphml><graph><node id="&a;"/></graph></graphml>'
)


def saved(save, *arrays, **named):
    save(content := io.BytesIO(), *arrays, **named)
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


@pytest.mark.parametrize(
    ("content", "edges", "vertices"),
    [
        (
            '*Vertices 3\n1 "A b"\n2 c\n3 d\n*Edges\n1 2 0\n*Partition p\n*Vertices 3\n1\n1\n2\n',
            [("A b", "c")],
            ["d"],
        ),
        ('*Vertices 3\n1 same\n2 same\n3 d\n*Arcs :1 "x"\n1 2\n', [(1, 2)], [3]),
        ('*Vertices 2\n1 "é"\n2 "è"\n*Edges\n1 2\n', [("é", "è")], ()),
        (
            "graph [ node [ id 5 ] node [ id 7 ] edge [ source 5 target 7 w NaN ] "
            "edge [ source 7 target 5 ] ]",
            [(5, 7)],
            (),
        ),
        (
            '<graphml><graph><node id="a"><graph><node id="b"/></graph></node>'
            '<edge source="b" target="c"/></graph></graphml>',
            ["bc"],
            "a",
        ),
        ("dl n=3 labels embedded data:\na b c\na 0 1 0\nb 0 0 0\nc 0 0 0\n", ["ab"], "c"),
        ('DL N=3 FORMAT=UPPERHALF\nLABELS:\n"a b",c,d\nDATA:\n0 0 2\n0 0\n0\n', [("a b", "d")], "c"),
        ("p tw 4 2\n1 2\nc note\n2 3\n", [(1, 2), (2, 3)], [4]),
        ("t 0 3\nv 5 1\nv 7 1\nv 9 1\ne 5 9 0\nt # -1\n", [(5, 9)], [7]),
        ("WeightedAdjacencyGraph 3 2\n0 1 2\n1 0\n0.5 0.5\n", [(0, 1)], [2]),
        ("AdjacencyGraph\n2\n0\n0\n0\n", [], [0, 1]),
        (MITAB.format("db:a", "db:b") + MITAB.format("db:c", "-"), [("db:a", "db:b")], ["db:c"]),
        ("3 3 100\n2 2\n1 1 3\n2\n", [(1, 2), (2, 3)], ()),
        ("3 2 100\n3 2\n3 1 3\n1 2\n", [(1, 2), (2, 3)], ()),
        (saved(np.save, np.array([["a", "b", "c"], ["b", "c", "d"]])), ["ab", "bc", "cd"], ()),
        (
            saved(np.save, np.array([[1, 2, 0.5], [2, 3, 0.5], [3, 4, 1], [7, 1, 1]], ">f8")),
            [(1, 2), (2, 3), (3, 4), (7, 1)],
            (),
        ),
        (
            saved(
                np.savez,
                adj_data=[1],
                adj_indices=[2],
                adj_indptr=[0, 1, 1, 1],
                adj_shape=[3, 3],
                names=np.array([{}]),
            ),
            [(0, 2)],
            [1],
        ),
        (workbook(Nodes=[["Id"], [1]], Edges=[[], [None, "from", "to"], [None, 1.0, 2]]), [(1, 2)], ()),
        (workbook(One=[["from", "to", "note"], [1, 2, "=A2+B2"]]), [(1, 2)], ()),
        (
            '{"nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}], "links": [{"source": 2, "target": 0}]}',
            ["ac"],
            "b",
        ),
        (
            '{"nodes": [{"id": 1}, {"id": 0}, {"id": 2}], "links": [{"source": 2, "target": 0}]}',
            [(0, 2)],
            [1],
        ),
        ('{"nodes": [{"id": "x"}, {"id": "y"}], "links": [{"source": 1, "target": 0}]}', ["xy"], ()),
        (
            '[{"data": {"id": "a"}}, {"data": {"id": "c"}}, {"data": {"source": "a", "target": "b"}}]',
            ["ab"],
            "c",
        ),
    ],
    ids=range(23),
)
def test_a_format_is_recognised_by_its_content(load, content, edges, vertices):
    assert_graph(load(content), edges, vertices)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("*Vertices 2\n*Edges\n1 3\n", "vertex 3 is outside 1 to 2"),
        ("*Vertices 2\n*Edges\n1\n", "line 3: expected whole numbers"),
        ("*Vertices 3\n1 a\n", "truncated"),
        ("*Vertices 2\n*Edges\n1 2\n*Network b\n*Vertices 2\n", "line 5: a second network"),
        ("*Vertices 2\n*Matrix\n0 1\n", "the matrix has 2 numbers"),
        ("*Vertices 2000000000\n", "more than the limit"),
        ("graph [ node [ id 1 ] edge [ source 1", "GML data is truncated"),
        ('<gexf><graph><nodes><node id="1"/>', "XML data is truncated"),
        ("<graphml><graph/><graph/></graphml>", "several graphs"),
        ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedge"),
        ('<graphml><graph><edge source="a"/></graph></graphml>', "lacks its attribute 'target'"),
        (LAUGHS.format('"ha"'), "entities"),
        (LAUGHS.format('SYSTEM "g.txt"'), "entities"),
        ("dl nr=2 nc=3 format=lowerhalf data:\n0\n1 0\n", "needs as many rows as columns"),
        ("dl n=33000000 format=edgelist1 data:\n1 2\n", "more than the limit"),
        ("*Vertices 33000000\n*Edges\n1 2\n", "more than the limit"),
        ('{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 1}, {"source": 1}]}', "edge 2 lacks"),
        ('{"nodes": [{"id": "a"}, {"id": "a"}], "links": [{"source": "a", "target": "b"}]}', "two nodes"),
        ('{"nodes": [], "links": [', "JSON data is truncated"),
        ("a 2\nb {}\n", "ends 1 neighbours early"),
        ("# a\nb 1\n# b\nc 1\nd e f\n", "line 5: expected # and a vertex"),
        (workbook(One=[["from", "to"], [1, 2], ["=A2+1", "=B2+1"]]), "the formula in A3 has no stored value"),
        ("dl n=2 nm=2 data:\n0 1\n1 0\n0 0\n0 0\n", "2 matrices"),
        ("dl n=2 data:\n0 1\n1\n", "truncated"),
        ("dl n=2 format=edgelist1 data:\n1 3\n", "'3' is none of the 2 vertices"),
        ("p edge 3 3\ne 1 2\ne 2 3\n", "promises 3 edges and the file holds 2"),
        ("p edge 3 1\ne 1 4\n", "an edge ends at 4"),
        ("p edge 3 1\nc\ne 1 x\n", "line 3: a vertex must be"),
        ("p cnf 3 1\n1 -2 0\n", "not a graph"),
        ("t # 0\nv 0 1\nt # 1\nv 0 1\n", "holds 2 graphs"),
        ("t 2 3\nv 0 1 1\nv 1 1 1\ne 0 1\n", "truncated"),
        ("AdjacencyGraph\n2\n2\n0\n1\n1\n", "truncated"),
        ("AdjacencyGraph\n2\n2\n0\n1\n1\n2\n", "a target is no whole number from 0 to 1"),
        ("AdjacencyGraph\n2\n2\n0\n3\n1\n0\n", "the offsets must"),
        ("a pp b\nb pp c\nc pp d\nd pp\n", "line 4: an interaction has no partner"),
        (MITAB.format("db:a", "db:b") + "db:a\tdb:", "line 2: PSI-MITAB has 15 columns"),
        (saved(np.save, np.array([{}, {}])), "pickle"),
        (saved(np.savez, edges=np.array([[{}, {}]] * 3)), "pickle"),
        (saved(np.save, np.ones((9, 2)))[:-8], "truncated"),
        (saved(np.save, np.ones((9, 7))), "not a graph"),
        (saved(np.save, np.ones(9)), "not a graph"),
        (saved(np.save, np.array([[1, 2], [3, 4]])), "--columns 1,2 for rows"),
        (saved(np.savez, format="csr", shape=[2, 2], data=[1], indices=[9], indptr=[0, 1, 1]), "corrupt"),
        (b"MATLAB 7.3 MAT-file" + bytes(200), "-v7"),
        (workbook(One=[["a", "b"], ["b", "#N/A"]]), "line 2: the row has only one field"),
    ],
    ids=range(45),
)
def test_a_fault_is_named(refusal, content, cause):
    assert cause in refusal(content)


@pytest.mark.parametrize(
    "content",
    [
        workbook(May=[[1, 2]], June=[[1, 3]]),
        saved(scipy.io.savemat, {"May": np.eye(3), "June": np.eye(3)[::-1]}),
        saved(np.savez, May=[[1, 2]] * 3, June=[[1, 3]] * 3),
    ],
    ids=["xlsx", "mat", "npz"],
)
def test_member_picks_one_of_several_graphs(load, refusal, content):
    assert "'May', 'June'; pick one with --member" in refusal(content)
    assert "must name one of these" in refusal(content, member="July")
    graph = load(content, member="june")
    assert graph.ids[graph.degrees > 0].tolist() == [1, 3] and "'June'" in remarks(graph)
