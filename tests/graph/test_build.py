import tempfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.graph import build, spool
from scancore.graph.build import from_arc_chunks, from_arcs, require_vertices
from scancore.support import memory
from scancore.support.errors import InputError, OutOfMemoryError
from scancore.support.parallel import map_ahead
from tests.formats.checks import assert_graph


@given(st.data(), st.sampled_from([np.int8, np.uint8, np.int32, np.uint32, np.int64, np.uint64]))
def test_arcs_of_any_integer_type(data, dtype):
    limits = np.iinfo(dtype)
    start = data.draw(st.integers(limits.min, limits.max - 9))
    ids = data.draw(st.sampled_from([st.integers(limits.min, limits.max), st.integers(start, start + 9)]))
    arcs = data.draw(st.lists(st.tuples(ids, ids), max_size=40))
    graph = from_arcs(*np.array(arcs, dtype).reshape(-1, 2).T)
    assert_graph(graph, arcs)
    assert graph.notes["loops_dropped"] == sum(u == v for u, v in arcs)
    assert graph.edges + sum(graph.notes.values()) == len(arcs)


@pytest.mark.parametrize(("threads", "spread"), [(1, 1), (2, 7), (3, 2**40)])
def test_many_skewed_arcs_on_threads(monkeypatch, threads, spread):
    monkeypatch.setattr(build, "_CHUNK", 70_000)
    ends = (np.random.default_rng(threads).random((2, 150_000)) ** 4 * 70_000).astype(np.int64) * spread
    graph = from_arcs(*ends, threads=threads)
    both_ways = np.unique(np.concatenate([ends, ends[::-1]], axis=1), axis=1)
    found = [np.repeat(graph.ids, graph.degrees), graph.ids[graph.neighbours]]
    assert np.array_equal(found, both_ways[:, both_ways[0] != both_ways[1]])
    assert np.array_equal(graph.ids, np.unique(ends))


def test_a_star_with_a_million_leaves():
    leaves = np.random.default_rng(0).permutation(1_000_000) + 1
    graph = from_arcs(np.zeros_like(leaves), leaves)
    assert np.array_equal(graph.neighbours, np.append(np.sort(leaves), np.zeros_like(leaves)))


@pytest.mark.parametrize(
    ("sources", "targets", "ids", "cause"),
    [
        ([0], [2], np.arange(2), "outside the 2 vertices"),
        ([-1], [1], np.arange(2), "outside the 2 vertices"),
        ([-1], [2**63], None, "no one type"),
    ],
)
def test_bad_arcs_are_refused(sources, targets, ids, cause):
    with pytest.raises(InputError, match=cause):
        from_arcs(np.array(sources), np.array(targets), ids)


@pytest.mark.parametrize("second", [([0, 0, 0], [1, 2, 1]), ([1], [2]), ([1, 1], [2, 2])])
def test_arcs_that_change_between_the_passes_are_refused(second):
    passes = iter([([0, 1], [1, 2]), second])
    with pytest.raises(InputError, match="changed"):
        from_arc_chunks(lambda: [tuple(np.array(next(passes)))], np.arange(3))


def test_too_many_vertices_are_refused_before_they_are_allocated(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 1 << 30)
    with pytest.raises(InputError, match="limit"):
        require_vertices(2**31)
    with pytest.raises(OutOfMemoryError, match="1G is free"):
        require_vertices(2**30)


def test_a_spool_spills_to_disk_and_reads_back_twice(monkeypatch):
    monkeypatch.setattr(spool, "HELD_BYTES", 10)
    chunks = [np.arange(6, dtype=dtype).reshape(3, 2).T for dtype in (np.uint32, np.int64, np.uint32)]
    with spool.Spool() as arcs:
        for chunk, values in zip(chunks, [None, np.array([0.5, 2, 3]), None], strict=True):
            arcs.add(chunk, values)
        assert [[a.tolist() for a, _ in arcs] for _ in range(2)] == [[c.tolist() for c in chunks]] * 2
        assert [values is None or values.tolist() for _, values in arcs] == [True, [0.5, 2, 3], True]


def test_a_full_temporary_folder_is_named(monkeypatch):
    monkeypatch.setattr(spool, "HELD_BYTES", 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: open("/dev/full", "wb"))  # noqa: PTH123, SIM115
    with pytest.raises(InputError, match="No space left on device; set TMPDIR"), spool.Spool() as arcs:
        arcs.add(np.zeros((2, 3), np.uint32))


@pytest.mark.parametrize("threads", [1, 4])
def test_lookahead_gives_every_result_before_the_streams_fault(threads):
    results = []
    with pytest.raises(ZeroDivisionError):
        for result in map_ahead(str, (12 // n for n in (3, 2, 1, 0)), threads):
            results.append(result)
    assert results == ["4", "6", "12"]
