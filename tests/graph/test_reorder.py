import weakref
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.graph import reorder as reordering
from scancore.graph import store
from scancore.graph.generators import generate
from scancore.graph.reorder import ORDERS, reorder
from scancore.support import memory
from scancore.support.errors import InputError, OutOfMemoryError
from tests.support.graphs import adjacency_of, entries, graphs, make_graph


@given(graphs(), st.lists(st.sampled_from(ORDERS), min_size=1, max_size=2))
def test_reordering_keeps_the_graph_and_sorts_its_rows(graph, orders):
    result = graph
    for order in orders:
        result = reorder(result, order)
    assert adjacency_of(result) == adjacency_of(graph)
    for row in np.split(result.neighbours, result.offsets[1:-1]):
        assert row.tolist() == sorted(set(row.tolist()))


@given(graphs())
def test_rev_deg_is_by_descending_degree_then_ascending_id(graph):
    around = adjacency_of(graph)
    result = reorder(graph, "rev_deg")
    assert result.ids[result.id_positions()].tolist() == sorted(around, key=lambda v: (-len(around[v]), v))


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(reordering, "SPILL_BYTES", 1000)
    monkeypatch.setattr(reordering, "_PIECES_PER_BATCH", 2)
    return generate({"generator": "rmat", "scale": 12})


def test_a_spilled_result_is_the_same_and_lets_go_of_the_old_store(large, tmp_path):
    store.save(large, tmp_path / "g.csr")
    mapped = store.load(tmp_path / "g.csr")
    old_ids = weakref.ref(mapped.ids)
    mapped = reorder(mapped, "rev_deg", threads=3, spill_folder=tmp_path)
    assert old_ids() is None
    assert entries(mapped) == entries(reorder(large, "rev_deg", threads=1))
    assert adjacency_of(mapped) == adjacency_of(large)
    assert [path.name for path in tmp_path.iterdir()] == ["g.csr"]


def test_a_spilled_result_keeps_ids_that_are_names(large, tmp_path):
    names = np.array([f"v{number:05}" for number in range(large.vertices)], object)
    named = replace(large, ids=names)
    assert adjacency_of(reorder(named, "rev_deg", spill_folder=tmp_path)) == adjacency_of(named)


def test_only_a_spilled_result_fits_a_small_memory(large, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "available_memory", lambda: large.neighbours.nbytes)
    with pytest.raises(OutOfMemoryError, match="reordering"):
        reorder(large, "rev_deg")
    assert reorder(large, "rev_deg", spill_folder=tmp_path).edges == large.edges


def test_an_unknown_order_is_named():
    with pytest.raises(InputError, match="revdeg"):
        reorder(make_graph([(1, 2)]), "revdeg")
