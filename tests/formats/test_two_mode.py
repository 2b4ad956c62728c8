"""Two kinds of vertex."""

from random import Random

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import scancore
from tests.formats.checks import assert_graph, weights_of

RATINGS = pd.DataFrame(
    [(1, 2, 5), (1, 3, 4), (2, 3, 5), (2, 1, 3), (3, 3, 4)], columns=["userId", "movieId", "rating"]
)
EDGES = {("column:1", "row:1"): 2, ("column:2", "row:1"): 1, ("column:3", "row:2"): 7}
MATRIX = [[2, 1, 0], [0, 0, 7]]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("% bip weighted\n% 3 2 3\n1 1 2\n1 2 1\n2 3 7\n", {}),
        ("dl nr=2 nc=3 data:\n2 1 0\n0 0 7\n", {}),
        ("dl nr=2 nc=3 labels embedded data:\n1 2 3\n1 2 1 0\n2 0 0 7\n", {}),
        ("dl nr=2 nc=3 format=edgelist2 data:\n1 1 2\n1 2 1\n2 3 7\n", {}),
        ('*Vertices 5 2\n3 "1"\n4 "2"\n5 "3"\n*Matrix\n2 1 0\n0 0 7\n', {}),
        ('*Vertices 5 2\n3 "1"\n4 "2"\n5 "3"\n*Edges\n1 3 2\n4 1\n2 5 7\n', {}),
        ("1 1 2\n1 2 1\n2 3 7\n", {"two_mode": True}),
        (",1,2,3\n1,2,1,\n2,,,7\n", {"two_mode": True}),
        (
            "%%MatrixMarket matrix coordinate real general\n2 3 4\n1 1 2\n1 2 1\n2 3 7\n2 1 0\n",
            {"two_mode": True},
        ),
    ],
)
def test_every_form_gives_the_same_graph(load, content, options):
    assert weights_of(load(content, keep_weights=True, **options)) == EDGES


def test_a_matrix_needs_the_flag_only_without_labels(load, refusal):
    named = {
        (f"column:{'xyz'[int(c[-1]) - 1]}", f"row:{'AB'[int(r[-1]) - 1]}"): w for (c, r), w in EDGES.items()
    }
    frame = pd.DataFrame(MATRIX, list("AB"), list("xyz"))
    assert (
        weights_of(scancore.as_graph(frame)) == weights_of(load(frame.to_csv(), keep_weights=True)) == named
    )
    for source, options in ((scipy.sparse.csr_array(MATRIX), {}), (np.array(MATRIX), {"format": "matrix"})):
        with pytest.raises(scancore.InputError, match=r"rectangular \(2 x 3\).*two_mode=True"):
            scancore.as_graph(source, **options)
        assert sorted(weights_of(scancore.as_graph(source, two_mode=True, **options)).values()) == [1, 2, 7]
    assert "--two-mode" in refusal("0 1 0 1\n1 0 0 0\n0 0 1 1\n")


def test_a_user_and_a_film_of_one_number_are_asked_about_in_every_holder(tmp_path):
    RATINGS.to_csv(tmp_path / "g.csv", index=False)
    RATINGS.to_parquet(tmp_path / "g.parquet")
    for source in (
        RATINGS,
        RATINGS.to_dict("records"),
        RATINGS.groupby(["userId", "movieId"]).sum(),
        *tmp_path.iterdir(),
    ):
        with pytest.raises(
            scancore.InputError, match=r"'userId' and 'movieId'.*two_mode=True.*two_mode=False"
        ):
            scancore.count(source)
        graph = scancore.as_graph(source, two_mode=True)
        assert weights_of(graph) == {
            (f"movieId:{film}", f"userId:{user}"): w for user, film, w in RATINGS.to_numpy()
        }
        assert scancore.count(source, two_mode=False).triangles == 1


def test_a_pivot_table_with_some_labels_on_both_sides_is_asked_about():
    table = pd.crosstab(pd.Series(list("aab"), name="from"), pd.Series(list("bcc"), name="to"))
    with pytest.raises(scancore.InputError, match="'b' labels both"):
        scancore.as_graph(table)
    assert_graph(scancore.as_graph(table, two_mode=False), ["ab", "ac", "bc"])
    assert scancore.as_graph(table, two_mode=True).ids.tolist() == ["column:b", "column:c", "row:a", "row:b"]


@pytest.mark.parametrize("top", ["lender,borrower", "buyer_id,shop_id", "paper,reference"])
def test_unknown_headings_are_judged_by_whether_the_ends_avoid_each_other(load, refusal, top):
    random = Random(0)
    pairs = [(random.randrange(40), random.randrange(30)) for _ in range(400)]
    assert "--two-mode" in refusal("\n".join([top, *(f"{u},{v}" for u, v in pairs)]))
    edges = [(u, v) for u, v in pairs if u != v]
    assert_graph(load("\n".join([top, *(f"{u},{v}" for u, v in edges)])), edges)


@pytest.mark.parametrize(
    "top", ["user_id,friend_id", "item,related_item", "gene1,gene2", "Person.id,Person.id"]
)
def test_headings_of_one_kind_are_not_asked_about(load, top):
    assert_graph(load(f"{top}\n1,2\n2,3\n3,3\n"), [(1, 2), (2, 3)])


def test_numbers_that_do_not_overlap_keep_their_ids(load):
    assert_graph(load("userId,movieId\n1,101\n2,101\n"), [(1, 101), (2, 101)])


def test_the_old_reading_of_a_two_mode_file_has_a_flag(load):
    assert_graph(load("*Vertices 3 1\n1 a\n2 b\n3 c\n*Edges\n1 2\n", two_mode=False), ["ab"], "c")


def test_the_flag_is_refused_where_vertices_are_declared_as_one_kind(refusal):
    assert "--two-mode is for tables" in refusal("3 2\n2\n1 3\n2\n", two_mode=True)
