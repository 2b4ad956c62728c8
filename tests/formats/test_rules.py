"""The rules for tables: what they read, what they refuse, and that the flag in a refusal settles it."""

import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import scancore
from tests.formats.checks import assert_graph

EDGES = [(11, 12), (12, 13), (13, 11), (14, 13), (15, 14), (12, 15), (11, 14), (16, 11), (12, 16)]
GENES = [(f"G{u}", f"G{v}") for u, v in EDGES]


def table(top, pattern, edges=EDGES):
    return top + "".join(
        pattern.format(u, v, row=row, half=row // 2) + "\n" for row, (u, v) in enumerate(edges)
    )


def every_holder(content, folder):
    frame = pd.read_csv(io.StringIO(content))
    (folder / "g.csv").write_text(content)
    frame.to_parquet(folder / "g.parquet")
    frame.to_excel(folder / "g.xlsx", index=False)
    arrow = pa.Table.from_pandas(frame)
    return [
        *(folder / f"g.{suffix}" for suffix in ("csv", "parquet", "xlsx")),
        frame,
        arrow,
        pl.from_arrow(arrow),
    ]


@pytest.mark.parametrize("edges", [EDGES, GENES], ids=["numbers", "names"])
@pytest.mark.parametrize(
    ("top", "pattern"),
    [
        (",a,b\n", "{row},{},{}"),
        ("time,gene1,gene2\n", "{half},{},{}"),
        ("pmid,method,protein_a,protein_b\n", "9{row}9,y2h,{},{}"),
        ("user,friend,score1,score2\n", "{},{},{half},{row}"),
        ("user,friend,city1,city2\n", "{},{},Rome,Oslo"),
        ("source_type,target_type,source_name,target_name\n", "x,x,{},{}"),
        ("start_time,end_time,start_station_id,end_station_id\n", "{row},{half},{},{}"),
        ("id,from,to\n", "{row},{},{}"),
        ("wer,wen,note\n", "{},{},{row}"),
        ("price,lender,borrower\n", "1{half},{},{}"),
    ],
)
def test_one_column_rule_serves_every_holder_of_a_table(tmp_path, top, pattern, edges):
    for holder in every_holder(table(top, pattern, edges), tmp_path):
        assert_graph(scancore.as_graph(holder), edges)


def test_every_holder_refuses_the_same_table_and_takes_columns(tmp_path):
    for holder in every_holder(table("nr,wer,wen\n", "{row},{},{}"), tmp_path):
        with pytest.raises(scancore.InputError, match=r"""1,2"\), or 'wer' and 'wen' \(columns="2,3"\)"""):
            scancore.as_graph(holder)
        assert_graph(scancore.as_graph(holder, columns=["wer", 3], two_mode=False), EDGES)


def test_every_holder_may_be_a_matrix(tmp_path):
    content = ",Ann,Bob,Cy,Di\nBob,2,0,1,0\nAnn,0,2,0,0\nCy,0,1,0,0\nDi,0,0,0,0\n"
    for holder in [*every_holder(content, tmp_path), pd.read_csv(io.StringIO(content), index_col=0)]:
        assert_graph(scancore.as_graph(holder), [("Ann", "Bob"), ("Bob", "Cy")], ["Di"])


@pytest.mark.parametrize(
    ("content", "edges", "vertices"),
    [
        ("1 2 5\n2 3 1\n3 1 2\n", [(1, 2), (2, 3), (3, 1)], ()),
        ("1 2\n1 3 7\n2 3\n", [(1, 2), (1, 3), (2, 3)], ()),
        ("1 2 met at school\n2 3\n3 4 cousins\n", [(1, 2), (2, 3), (3, 4)], ()),
        ("1\t2,3,4\n2\t3\n3\t\n4\t2,3\n", [(1, 2), (1, 3), (1, 4), (2, 3), (4, 2), (4, 3)], ()),
        ('node,friends\n1,"[2, 3]"\n2,[1]\n3,"[1]"\n4,[]\n', [(1, 2), (1, 3)], [4]),
        ("5\n3\n0 1\n1 2\n2 3\n", [(0, 1), (1, 2), (2, 3)], [4]),
        ("4 4 3\n1 2 0.5\n2 3 0.5\n3 1 0.5\n", [(1, 2), (2, 3), (3, 1)], [4]),
        ("0,1\nAnn,Bob\nBob,Cy\n", [("Ann", "Bob"), ("Bob", "Cy")], ()),
        ("V1,V2\nAnn,Bob\nBob,Cy\n", [("Ann", "Bob"), ("Bob", "Cy")], ()),
        ("My old friends\nAnn,Bob\nBob,Cy\n", [("Ann", "Bob"), ("Bob", "Cy")], ()),
        ("Ann,Bob,NA\nCy,Di,2\n", [("Ann", "Bob"), ("Cy", "Di")], ()),
        ("Ties\n;A;B;C\nA;-;0,5;\nB;0,5;-;1\nC;;1;-\n", [("A", "B"), ("B", "C")], ()),
        ('"A.b" "C" "D"\n"A b" 0 1 0\n"C" 1 0 0\n"D" 0 0 0\n', [("A b", "C")], ["D"]),
        ("A,B,C\n0,1,0\n1,0,1\n0,1,0\n", [("A", "B"), ("B", "C")], ()),
        (",A,B,C\nA,NA,1,NA\nB,1,NA,inf\nC,nan,,0\n", [("A", "B")], ["C"]),
        (",3,1,2\n1,0,0,5\n2,7,5,0\n3,0,0,7\n", [(1, 2), (2, 3)], ()),
        ('source target note\na b "x, y"\nb c "x, y"\n', ["ab", "bc"], ()),
        ("(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", [("(0, 0)", "(0, 1)"), ("(0, 1)", "(1, 1)")], ()),
        ("V1\tV2\nQ8WV25\tP0V1\nP0V1\tA8YXX4\n", [("Q8WV25", "P0V1"), ("P0V1", "A8YXX4")], ()),
        ("1E+00,2\n2E+00,3\n", [(1, 2), (2, 3)], ()),
        (table("BRCA1 BRCA2\n", "{} {}", GENES), [("BRCA1", "BRCA2"), *GENES], ()),
        ("A,0,1,0\nB,1,0,1\nC,0,1,0\n", [("A", "B"), ("B", "C")], ()),
    ],
)
def test_a_table_with_one_sensible_reading(load, content, edges, vertices):
    assert_graph(load(content), edges, vertices)


FRIENDS = [("Ann", "Bob"), ("Bob", "Cyril"), ("Ann", "Cyril")]
TRIANGLE = [(0, 1), (0, 2), (1, 2)]


@pytest.mark.parametrize(
    ("content", "flag", "choice", "edges"),
    [
        (table("", "{half}00 {} {}"), "--columns 2,3", {"columns": "2,3"}, EDGES),
        (table("", "{},binds,{}", GENES), "--columns 1,3", {"columns": "1,3"}, GENES),
        ("Wer Wem\nAnn Bob\nBob Cyril\nAnn Cyril\n", "--header", {"header": True}, FRIENDS),
        (
            table("fee,lender,borrower\n", "1{half},{},{}", EDGES[::-1]),
            "--columns 2,3",
            {"columns": "2,3"},
            EDGES,
        ),
        ("4 3\n0 1\n1 2\n2 3\n", "--header", {"header": True}, [(0, 1), (1, 2), (2, 3)]),
        (table("16 30\n", "{} {}", EDGES * 2), "truncated", {"header": True}, EDGES),
        ("1 2\n2 3 4\n3 4\n", "--format adjlist", {"format": "adjlist"}, [(1, 2), (2, 3), (2, 4), (3, 4)]),
        ("1 2\n2 3 4\n3 4\n", "--format edges", {"format": "edges"}, [(1, 2), (2, 3), (3, 4)]),
        ("1 2\n1 3 4\n2 3 4 1\n", "--format edges", {"format": "edges"}, [(1, 2), (1, 3), (2, 3)]),
        ("0 5 7\n5 0 2\n7 2 0\n", "--format matrix", {"format": "matrix"}, TRIANGLE),
        (
            ":START_ID(Person),:END_ID(Film)\n1,2\n2,3\n",
            "--one-mode",
            {"two_mode": False},
            [(1, 2), (2, 3)],
        ),
    ],
)
def test_an_ambiguous_table_names_the_flag_that_settles_it(load, refusal, content, flag, choice, edges):
    assert flag in refusal(content)
    assert_graph(load(content, **choice), edges)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,name,age\n1,Ann,30\n2,Bob,41\n", "not a graph: it lists vertices"),
        (
            "".join(f"{x}.1,{x}.7,0.2,iris\n" for x in range(9)),
            "not a graph: its first columns hold measurements",
        ),
        ("We met at noon, as agreed.\nThen it rained all day, and we left.\n", "prose, not a graph"),
        ("[server]\nhost = here\nport = 80\n", "settings, not a graph"),
        ("name: x\nsize: 3\ncolour: red\n", "may be no graph"),
        (b"\x80\x04\x95", "pickle"),
        (bytes(range(1, 200)), "binary data, not a graph"),
        ('<?xml version="1.0"?><svg/>', "XML, but not a graph"),
        ("0,1,0,1\n1,0,0,0\n0,0,1,1\n", "rectangular (3 x 4)"),
        ("0,1,0,1\n1,0,0,0\n0,0,1,1\n1,0\n", "line 4: the row has 2 numbers"),
        (",A,B,C,D\nA,0,1,0,0\nB,1,0,0,1\nC,1,1,0,0\n", "if it is not truncated"),
        (",A,B,C\nA,0,1,so\nB,1,0,0\nC,1,1,0\n", "line 2: 'so' in the matrix is no number"),
        (",x,y,z\nA,0,1,0\nB,1,0,1\nTotal,1,1,1\n", "'Total', which may be a margin"),
        (",x,y,z\nA,about 1,1,0\nB,1,0,1\n", "line 2: 'about 1' in the matrix is no number"),
        (
            "".join(f"{u} {v} {int(u == v + 1)}\n" for u in range(2, 12) for v in range(u)),
            "nearly every pair",
        ),
        ("site,fox,owl,elk\nA,2,0,5\nB,1,0,1\nC,0,7,0\n", "a name and numbers"),
        ("0,1,A,0\n1,0,B,1\n0,1,C,0\n", "lacks a matrix's layout"),
        ("1 2 2 3\n2 1 1\n3 3 1 2 4\n4 1 3\n", "may be its degree"),
        ("4 4\n0 1 2 3\n1 0 2\n2 0 1\n3 0\n", "may give the graph's size"),
    ],
)
def test_what_is_not_a_graph_is_called_that(refusal, content, cause):
    assert cause in refusal(content)


@pytest.mark.parametrize("top", ["v,w\n", "id,name\n"])
def test_headings_alone_do_not_rule_out_two_columns_that_share_their_values(tmp_path, top):
    for holder in every_holder(table(top, "{},{}"), tmp_path):
        assert_graph(scancore.as_graph(holder), EDGES)
