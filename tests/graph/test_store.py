import resource
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from scancore.formats.read import read
from scancore.graph import store
from scancore.graph.reorder import reorder
from scancore.support.errors import InputError
from tests.formats.checks import weights_of
from tests.support.graphs import entries, graphs, make_graph

KEPT = Path(__file__).with_name("samples")


@given(graphs(20))
def test_a_reordered_graph_comes_back(tmp_path, graph):
    graph = reorder(graph, "rev_deg")
    graph.notes["loops_dropped"] = 3
    store.save(graph, tmp_path / "g.csr")
    back = store.load(tmp_path / "g.csr")
    assert (entries(back), back.ids.tolist(), back.notes) == (entries(graph), graph.ids.tolist(), graph.notes)


@pytest.mark.parametrize(
    ("name", "ids"),
    [("v1-integers.csr", [-1, 5, 70, 2**40, 2**41]), ("v1-names.csr", ["a b", "c", "d", "é", "李"])],
)
def test_the_kept_samples_of_version_1_open(name, ids):
    """Never write these files again: they stand for the stores that users have."""
    graph = read(KEPT / name)
    assert graph.ids.tolist() == ids
    assert {(u, v) for u, v in entries(graph) if u < v} == {
        (ids[u], ids[v]) for u, v in [(0, 1), (0, 2), (1, 2), (2, 3)]
    }
    assert graph.notes["loops_dropped"] == 1


@pytest.mark.parametrize("name", ["v2-weights.csr", "v2-weights.counts"])
def test_the_kept_samples_of_version_2_open(name):
    graph = store.load(KEPT / name)
    assert weights_of(graph) == {
        ("column:x", "row:a"): 0.5,
        ("column:x", "row:b"): -2,
        ("column:y", "row:b"): 7,
    }
    assert graph.notes["kinds"] == ["row", "column"]


def test_every_truncation_and_every_changed_byte_is_refused(tmp_path):
    whole, path = (KEPT / "v1-names.csr").read_bytes(), tmp_path / "g.csr"
    for at in range(len(whole)):
        path.write_bytes(whole[:at])
        with pytest.raises(InputError, match=r"g\.csr: .*truncated"):
            store.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        with pytest.raises(InputError, match=r"corrupt|version|not a scancore store"):
            store.load(path)
    path.write_bytes(whole + b"\0")
    with pytest.raises(InputError):
        store.notes(path)


def test_a_stretch_of_zeros_is_refused(tmp_path):
    whole = (KEPT / "v1-names.csr").read_bytes()
    (tmp_path / "g.csr").write_bytes(whole[:12].ljust(len(whole), b"\0"))
    with pytest.raises(InputError, match="header is truncated or corrupt"):
        store.load(tmp_path / "g.csr")


def test_a_later_version_is_named(tmp_path):
    content = bytearray((KEPT / "v1-names.csr").read_bytes())
    struct.pack_into("<I", content, 8, store.VERSION + 1)
    (tmp_path / "g").write_bytes(content)
    with pytest.raises(InputError, match=f"format version {store.VERSION + 1}"):
        read(tmp_path / "g")


def test_a_write_that_runs_out_of_room_leaves_the_old_store(tmp_path):
    store.save(make_graph([(1, 2)]), tmp_path / "g.csr")
    larger, limits = make_graph([(0, v) for v in range(5000)]), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(InputError, match=r"cannot write .*g\.csr: File too large"):
            store.save(larger, tmp_path / "g.csr")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [store.load(path).edges for path in tmp_path.iterdir()] == [1]


def test_a_mapped_store_outlives_its_replacement(tmp_path):
    store.save(make_graph([(1, 2)]), tmp_path / "g.csr")
    mapped = store.load(tmp_path / "g.csr")
    store.save(make_graph([]), tmp_path / "g.csr")
    assert np.array_equal(mapped.neighbours, [1, 0])


def test_the_store_loads_no_compiler():
    program = "import sys, scancore.graph.store; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_store_in_parts_checks_the_rows_that_are_used_and_no_others(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "COPIED_BYTES", 0)
    monkeypatch.setattr(store, "_BLOCK", 64)
    graph = make_graph((v, v + 1) for v in range(200))
    store.save(graph, path := tmp_path / "g.csr")
    content = bytearray(path.read_bytes())
    content[content.index(graph.neighbours[300:].tobytes()) + 3] = 0xFF  # in row 150
    path.write_bytes(content)
    with store.in_parts():
        opened = store.load(path)
    assert (opened.edges, opened.glance(np.array([2, 300])).tolist()) == (200, [2, 200])
    assert opened.share((3, 100)).neighbours.tolist() == graph.share((3, 100)).neighbours.tolist()
    for use in (lambda: opened.share((100, 160)), lambda: opened.neighbours, lambda: store.load(path)):
        with pytest.raises(InputError, match=r"g\.csr: .* checksum of its neighbours"):
            use()
