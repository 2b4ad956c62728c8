from random import Random

import pytest

from scancore.formats import bvgraph
from scancore.formats.read import read
from scancore.support.errors import InputError
from tests.formats.bvgraph_encoder import encode, weblike_lists
from tests.formats.checks import assert_graph

LISTS = weblike_lists(Random(1), 150)
ARCS = [(u, v) for u, successors in enumerate(LISTS) for v in successors]


@pytest.fixture
def saved(tmp_path):
    def saved(data, properties):
        (tmp_path / "web.properties").write_text(properties)
        (tmp_path / "web.graph").write_bytes(data)
        return tmp_path / "web.graph"

    return saved


@pytest.mark.parametrize("coding", [(7, 4, 3), (0, 0, 1), (1, 2, 2), (140, 0, 5), (0, 3, 7)])
@pytest.mark.parametrize("tiny_buffers", [False, True])
def test_window_interval_length_and_zeta_are_honoured(saved, monkeypatch, coding, tiny_buffers):
    for name in ("BATCH_ARCS", "BATCH_ROWS") * tiny_buffers:
        monkeypatch.setattr(bvgraph, name, 3)
    assert_graph(read(saved(*encode(LISTS, *coding))), ARCS, range(150))


def test_either_file_or_their_stem_names_the_graph(saved):
    path = saved(*encode(LISTS))
    for name in ("web", "web.properties"):
        assert_graph(read(path.with_name(name)), ARCS, range(150))


def test_the_published_cleaning_keeps_forward_arcs(saved):
    graph = read(saved(*encode(LISTS)), forward_arcs_only=True)
    assert_graph(graph, [(u, v) for u, v in ARCS if u < v], range(150))
    assert graph.notes["backward_arcs_dropped"] == sum(u > v for u, v in ARCS)


@pytest.mark.parametrize("lists", [[], [[], [], []]])
def test_an_empty_graph(saved, lists):
    assert_graph(read(saved(*encode(lists))), [], range(len(lists)))


def test_a_metis_file_beside_a_properties_file(saved):
    assert_graph(read(saved(b"2 1\n2\n1\n", encode(LISTS)[1])), [(1, 2)])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("flags=", "flags=RESIDUALS_ZETA | OUTDEGREES_DELTA", "OUTDEGREES_DELTA, which is not implemented"),
        ("version=0", "version=1", "version=1"),
        ("version=0", "endianness=little", "endianness=little"),
        (".BVGraph", ".EFGraph", "EFGraph"),
        ("nodes=150", "nodes=2000000000", "promise 2,000,000,000 nodes"),
        ("nodes=150", "nodes=151", "truncated at node 150"),
        ("nodes=150", "", "must give nodes"),
        (f"arcs={len(ARCS)}", f"arcs={len(ARCS) + 1}", "arcs and the graph holds"),
        (f"arcs={len(ARCS)}", "arcs=5", "more than the 5 arcs"),
        ("zetak=3", "zetak=0", "must give zetak"),
        ("zetak=3", "zetak=4", "corrupt"),
    ],
)
def test_wrong_properties_are_named(saved, old, new, cause):
    data, properties = encode(LISTS)
    with pytest.raises(InputError, match=cause):
        read(saved(data, properties.replace(old, new)))


def test_every_truncation_and_a_tail_are_refused(saved):
    data, properties = encode(LISTS)
    for length in range(20, len(data), 7):
        with pytest.raises(InputError, match=r"web\.graph: the graph is truncated"):
            read(saved(data[:length], properties))
    with pytest.raises(InputError, match="goes on after its 150 nodes"):
        read(saved(data + b"\0\1", properties))


def test_missing_properties_are_asked_for(refusal):
    assert "needs web.properties" in refusal(encode(LISTS)[0], "web.graph")
