import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.formats import parser
from scancore.support.errors import OutOfMemoryError
from tests.formats.checks import assert_graph, remarks

NUMBERED = [(1, 2), (2, 30), (30, 1), (400, 30)]
NAMED = [("Ann", "Bob"), ("Bob", "Чэн"), ("Чэн", "Ann"), ("李", "Чэн")]


def lines(edges, pattern):
    return "".join(pattern.format(u, v, row=row, number=row + 1) for row, (u, v) in enumerate(edges))


@pytest.mark.parametrize("edges", [NUMBERED, NAMED], ids=["numbers", "names"])
@pytest.mark.parametrize(
    ("top", "pattern"),
    [
        ("", "{} {}\n"),
        ("", "  {}    {}  \n"),
        ("", "{}\t{}\r\n"),
        ("", "{}\t{}\r\r\n"),
        ("", "{},{}\r"),
        ("", "{} , {},\n\n"),
        ("", "{};{};0,5\n;;\n"),
        ("", "{}|{}\n"),
        ("", '"{}","{}","a, ""b"""\n'),
        ("", '"{}" "{}"\n'),
        ("", "{} {} {{'weight': 3, 'colour': 'red'}}\n"),
        ("", "{} {} {{'mood': ':) or [', 'weight': 3}}\n"),
        ("", "{} {} # a, b\n% c\n"),
        ("\ufeff# #nodes 4\n%two 2\n\n", "{} {} -1 0.5\n"),
        ("\ufeffsource,target\n", "{},{}\n"),
        ("sep=;\nFrom;To\n", "{};{}\n"),
        ("node_1 node_2\n", "{} {}\n"),
        ("gene1,gene2\n", "{},{}\n"),
        ("u\tv\n", "{}\t{}\n"),
        ("who,whom,since\n", "{},{},2001\n"),
        ("My friends, May 2024\n\nSource,Target\n", "{},{}\n"),
        ("My old friends\nwho,whom\n", "{},{}\n"),
        ("Top 10 friends\nperson friend\n", "{} {}\n"),
        ("Friends,,\nExported,2024,\n,,\nsource,target,note\n", '{},{},"two\nlines"\n'),
        ("weight,target,source\n", "7,{1},{0}\n"),
        (",source,target\n", "{row},{},{}\n"),
        (",who,whom\n", "{row},{},{}\n"),
        (",0,1\n", "{row},{},{}\n"),
        (",who,whom,since\n", ",{},{},2001\n"),
        ('"from" "to"\n', '"{number}" {} {}\n'),
    ],
)
def test_every_spelling_gives_the_same_graph(load, edges, top, pattern):
    content = top + lines(edges, pattern)
    assert_graph(load(content), edges)
    assert_graph(load(content.rstrip("\r\n")), edges)


@pytest.mark.parametrize(
    "content",
    [
        "Friends\n1 2\n2 30\n30 1\n400 30\n",
        "A list of friends\n\n1\t2\n2\t30\n30\t1\n400\t30\n",
        "who,whom\nid,id\n1,2\n2,30\n30,1\n400,30\n",
        "1\t\t2\n2\t\t30\n30 1\n400\t30\n",
        "1 2\t0.5\n2 30\t1\n30 1\t2\n400 30\t1\n",
        "1.0,2\n2.0,30\n30.0,1\n4e+02,3.000000000000000000e+01\n",
    ],
)
def test_more_spellings_of_numbers(load, content):
    assert_graph(load(content), NUMBERED)


@pytest.mark.parametrize(
    "edges",
    [
        [(0, 5), (5, 2**40)],
        [(-(2**63), 2**63 - 1), (0, -1)],
        [(2**64 - 1, 2**63), (0, 10**19)],
        [(2**64, 1), (-1, 2**63), (3 * 10**19, 1)],
        [("007", "7"), ("7", "02139")],
        [("1.1", "1.10"), ("1.1", "1.2")],
        [("a", "b")],
        [("a", "b"), ("c", "d")],
        [("u", "v"), ("v", "w")],
        [("node1", "node2"), ("node3", "node4")],
        [("user_a", "user_b"), ("user_c", "user_d")],
        [("NA", "ZA"), ("US", "NA")],
        [("(0, 0)", "(0, 1)"), ("(0, 1)", "[a, {b}]")],
        [("-", "?"), ("?", "so")],
        [("New York", "Los Angeles"), ("São Paulo", "New York")],
        [("#python", "#numpy"), ("#numpy", "100%")],
        [('"Weird Al" Y', "it's"), ("=1+1", "<b>")],
        [("é", "o\u0301"), ("É", "é")],
        [("ann", "1"), ("1", "2"), ("2", "3"), ("3", "4")],
        [("ann", "bob"), ("bob", "2"), ("2", "3"), ("3", "4"), ("4", "5")],
        [("go", "from"), ("from", "to"), ("to", "be")],
    ],
)
@pytest.mark.parametrize("pattern", ["{},{}\n", "{}\t{}\n"])
def test_ids_come_back_as_written(load, edges, pattern):
    assert_graph(load(lines(edges, pattern)), edges)


def test_other_separators_may_stand_in_names(load):
    assert_graph(load("Lee, A;Ray, B\nRay, B;Orr, C\n"), [("Lee, A", "Ray, B"), ("Ray, B", "Orr, C")])
    assert_graph(load("gi|1 gi|2\n"), [("gi|1", "gi|2")])
    assert_graph(load("a,b c,d\n", format="edges-space"), [("a,b", "c,d")])
    assert_graph(load("[[a]] [[b]]\n", format="edges"), [("[[a]]", "[[b]]")])


@pytest.mark.parametrize(
    "content", ["", "\n\n", "\ufeff", "# nothing", "source,target", "id1,id2\n", "# Nodes: 0 Edges: 0\n"]
)
def test_an_empty_graph_is_valid(load, content):
    assert_graph(load(content), [])


def test_a_loop_keeps_its_vertex_and_drops_are_counted(load):
    graph = load("1 2\n2 1\n1 2\n9 9\n")
    assert_graph(graph, [(1, 2)], [9])
    assert (graph.notes["loops_dropped"], graph.notes["repeats_dropped"]) == (1, 2)


@pytest.mark.parametrize("columns", ["2,4", "who,whom", "WHO, 4"])
@pytest.mark.parametrize(
    "top", ["day,who,note,whom\n", "Calls\nday,who,note,whom\n", "# day,who,note,whom\n"]
)
def test_columns_pick_the_ends(load, top, columns):
    assert_graph(load(top + lines(NUMBERED, "Mon,{},,{}\n"), columns=columns), NUMBERED)


def test_forward_arcs_follow_the_order_of_the_columns(load):
    assert_graph(load("1 2\n4 3\n", forward_arcs_only=True), [(1, 2)], [3, 4])
    assert_graph(load("1 2\n4 3\n", forward_arcs_only=True, columns="2,1"), [(3, 4)], [1, 2])


def test_a_doubtful_header_is_refused_and_can_be_settled(load, refusal):
    content = "Wer,Wem\n" + lines(NAMED, "{},{}\n")
    assert "use --header to skip it, or --no-header" in refusal(content)
    assert_graph(load(content, header=True), NAMED)
    assert_graph(load(content, header=False), [("Wer", "Wem"), *NAMED])
    assert_graph(load(content, format="edges-header"), NAMED)
    assert_graph(load("source,target\n", format="edges-no-header"), [("source", "target")])
    assert_graph(load("0,1\n5,6\n", format="edges-header"), [(5, 6)])


@pytest.mark.parametrize(
    ("content", "remark"),
    [
        ("Friends\nfrom,to\n1,2\n", "skipped line 1 as a title: 'Friends' | took line 2 as the header"),
        ("from,to\n#3,4\n1,2\n%3\n", "skipped 2 comment lines"),
        ("#tag,a\nb,c\n", "line 1 was skipped as a comment"),
        ("1,2\n2,3\n#3,4\n", "line 3 was skipped as a comment"),
        ("#tag,b\nb,c\n", "took 1 lines that start with # or % as edges"),
        ("0 0 1 2 3\n1 2 2 3 4\n", "took the two rows as sources and targets"),
        ('1,2,"\n3,4,"\n', "1 lines continue a quoted field"),
        ("9 3\n0 1 5\n1 2 5\n2 3 5\n", "took line 1 as the numbers of vertices and edges"),
        ("Ann,Bob\nCy,Di\n", "took line 1 as an edge"),
        ("1.001;1.002\n", "'1.001' is no integer"),
        ("day,who,whom\n1,2,3\n", "the ends are in columns 2 and 3"),
        ("1 2\n1 3 4 5\n", "from 2 to 4 fields"),
        ("1 2\n2 3\n3 x\n", "line 3: 'x' is no integer"),
    ],
)
def test_nothing_is_skipped_silently(load, content, remark):
    assert remark in remarks(load(content))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1 2\n3\n4 5\n", "line 2: the row has only one field"),
        ("7\n1 2\n4 5\n", "line 1: the row has only one field"),
        ("ann\nbob cy\ncy di\n", "line 1: the row has only one field"),
        ("a,b\r\r\nb,c\r\r\n\r\r\nd", "line 4: the row has only one field"),
        ("1,2,9\n3,,9\n", "line 2: the row has only one field, or an empty one"),
        ("1\t2\t9\n3\t\t9\n", "line 2: the row has only one field, or an empty one"),
        ('1,2,"a\nb"\n3\n', "line 3: the row has only one field"),
        ('1,2\n3,"4\n5,6\n', "line 2: a quote is opened and not closed"),
        ('1,2,"x\n3,4,"y"\n', "line 1: a quote is opened and not closed"),
        ('a,b\nb,"c\nd"\n', "line 2: a quoted name runs over"),
        ("1,2\n2,3\n3,NaN\n", "line 3: 'NaN' stands among integer ids"),
        ("1,2\n2,3\nTotal,2\n", "line 3: 'Total' stands among integer ids"),
        ("1;2\n2;3\n3;1.000\n", "line 3: '1.000' stands among integer ids"),
        ("#N/A,2\n2,3\n", "line 1: #N/A is a spreadsheet's error"),
        ("from,to\n1,2\n2,3\n#REF!,3\n", "line 4: #REF! is a spreadsheet's error"),
        ("ann,bo\nbo,#N/A\n", "line 2: '#N/A' stands for a missing value"),
        ("ann,bob\nbob,NA\n", "line 2: 'NA' stands for a missing value"),
        ("ann\tbo\nbo\t\\N\n", "stands for a missing value"),
        ("1,2\n2,1.23457E+18\n", "line 2: '1.23457E+18' may have been rounded"),
        ("1 2\n2 1.23457e+06\n", "may have been rounded"),
        ("ann,bo\nbo,cy\n#ann,cy\n", "--format edges-comments if they are comments"),
        ("ann bo\nbo cy\n#second part\ncy di\n", "--format edges-names if they are edges"),
        ("a b c d {}\nc d e f {}\n", "cannot tell where the names end"),
        ("0,1\n100,200\n200,300\n300,100\n", "line 1 may number the columns"),
        ("id1,id2\n1,\n2,\n", "line 2: the row has only one field"),
        ("1 2\n2 3\n3 4.5\n", "line 3: '4.5' stands among integer ids"),
        ("from,to\n1,2\nfrom,to\n3,4\n", "line 3: the header comes again"),
        ("Ann Bob\nNew York Boston\n", "line 2: cannot tell where the names end"),
        ("# Nodes: 3 Edges: 3\n1 2\n2 3\n", "line 1: the header promises 3 edges and the file holds 2"),
        ("% sym unweighted\n% 9 3 3\n1 2\n", "line 2: the header promises 9 edges"),
        ("a b\nb c\x07\n", "line 2: 'c\\x07' holds a control character"),
        ("1 2\n3 4\n\0\0\0", "line 3: there is a NUL byte"),
        ("a b\nb é\n".encode("latin-1"), "line 2: the text is not UTF-8"),
        ("1 2\n".encode("utf-16"), "UTF-16"),
        ("<!DOCTYPE html>\n<title>Not found</title>", "HTML page"),
        ('{"nodes": [1, 2]}', "JSON"),
        ("% asym dynamic\n1 2 +1 5\n1 2 -1 6\n", "line 3 removes an edge"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, content, cause):
    assert cause in refusal(content)


def test_edges_names_takes_every_field_as_it_is(load):
    assert_graph(load("# note\n1,2\n#2,NaN\n", format="edges-names"), [("1", "2"), ("#2", "NaN")])


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("a,z", "no column 'z': the columns are 'a', 'b'"),
        ("1,3", "line 2: the row has no field in column 1 or in column 3"),
        ("a,1", "twice"),
        ("0,1", "from 1"),
    ],
)
def test_wrong_columns_are_named(refusal, columns, cause):
    assert cause in refusal("a,b\n1,2\n", columns=columns)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("7", "the row has only one field"),
        ("1 2\0", "there is a NUL"),
        ('1 2 "', "a quote is opened"),
        ("1 " + "2" * 2**20, "the line is longer than the limit of 1 MiB"),
    ],
    ids=["short", "nul", "quote", "long"],
)
def test_a_fault_far_down_has_its_line(refusal, threads, fault, cause):
    rows = "100000 200000\r\n" * 200_000
    assert f"line 200001: {cause}" in refusal(f"{rows}{fault}\r\n{rows}", threads=threads)


def test_a_long_file_that_cannot_fit_is_refused_before_it_is_read(load):
    with pytest.raises(OutOfMemoryError, match=r"g\.txt: a graph of the 9,000,000,000,000 arcs"):
        load("# Nodes: 9 Edges: 9000000000000\n" + "100000 200000\n" * 200_000)


def test_any_header_stands_out_from_codes(load):
    edges = [("P1", "Q2"), ("Q2", "a@b.org"), ("P1", "P7")]
    assert_graph(load("bait,prey\n" + lines(edges, "{},{}\n")), edges)


def test_a_hashtag_far_down_is_a_name_and_a_comment_stays_one(load):
    content = "ann,bo\nbo,cy\n" * 400 + "#note\n# so, far\n#ai,bo\n"
    assert_graph(load(content), [("ann", "bo"), ("bo", "cy"), ("#ai", "bo")])
    assert_graph(load(content, format="edges-comments"), [("ann", "bo"), ("bo", "cy")])


def test_a_name_far_down_makes_all_ids_names(load):
    assert_graph(load("100000 200000\n" * 200_000 + "200000 x\n"), [("100000", "200000"), ("200000", "x")])


def test_comments_may_outlast_the_part_that_is_sampled(load):
    assert_graph(load(f"# {'-' * 1000}\n" * 2500 + "1,2\n", format="edges-comma"), [(1, 2)])


names = st.text(
    st.characters(exclude_categories=["Cc", "Cs"]) | st.sampled_from('",; \t1'), min_size=1, max_size=4
)
notes = st.text('a",;\t\r\n ', max_size=5)


@given(
    st.lists(st.tuples(names, names, notes), max_size=12),
    st.sampled_from(["comma,", "semicolon;", "tab\t", "space "]),
    st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    st.integers(3, 40),
)
def test_rows_agree_with_the_csv_module_wherever_blocks_end(
    load, monkeypatch, rows, separator, ending, block
):
    monkeypatch.setattr(parser, "BLOCK_BYTES", block)
    content = io.StringIO()
    csv.writer(content, delimiter=separator[-1], lineterminator=ending, quoting=csv.QUOTE_ALL).writerows(rows)
    # A second column without letters or digits may be an arrow, so the reader would ask.
    columns = None if any(sign.isalnum() for row in rows for sign in row[1]) else "1,2"
    layout = f"edges-no-header-names-{separator[:-1]}"
    graph = load(content.getvalue(), format=layout, columns=columns, threads=2)
    assert_graph(graph, [row[:2] for row in rows])


@given(st.lists(st.tuples(*[st.integers(-(2**65), 2**65) | st.integers(0, 9)] * 2), max_size=20))
def test_any_integers_are_read_exactly(load, edges):
    assert_graph(load(lines(edges, "{} {}\n")), edges)
