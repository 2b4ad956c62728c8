import pytest

from scancore.study.datasets.prepare import graph_of
from scancore.support.errors import InputError
from tests.support.graphs import adjacency_of


@pytest.fixture
def prepared(tmp_path):
    """The graph of an entry whose file has one arc, 3 to 1, that only goes backwards."""
    (tmp_path / "arcs.txt").write_text("1 2\n2 1\n2 3\n3 1\n")

    return lambda **entry: graph_of(entry, tmp_path / "arcs.txt", 1)


def test_arcs_are_symmetrised_unless_the_published_cleaning_is_asked_for(prepared):
    whole, cleaned = prepared(), prepared(forward_arcs_only=True)
    assert adjacency_of(whole) == {1: {2, 3}, 2: {1, 3}, 3: {1, 2}}
    assert adjacency_of(cleaned) == {1: {2}, 2: {1, 3}, 3: {2}}
    assert whole.notes["fingerprint"] != cleaned.notes["fingerprint"]


def test_a_wrong_size_is_an_error_and_leaves_no_store(prepared, tmp_path):
    with pytest.raises(InputError, match=r"arcs\.txt has 3 edges where the catalogue says 4"):
        prepared(vertices=3, edges=4)
    assert not (tmp_path / "g.csr").exists()


def test_under_the_published_cleaning_a_wrong_size_is_a_warning(prepared, caplog):
    notes = prepared(forward_arcs_only=True, edges=4, triangles=9).notes
    assert notes["size_warning"] in caplog.text
    assert (notes["known_triangles"], notes["known_exactly"]) == (9, False)


def test_a_generator_needs_no_file(prepared):
    graph = prepared(generator="barabasi_albert", n=10, m=1, edges=9, triangles=0)
    assert (graph.edges, graph.notes["known_triangles"], graph.notes["known_exactly"]) == (9, 0, True)
