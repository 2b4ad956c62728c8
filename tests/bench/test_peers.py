import os
from pkgutil import resolve_name

import pytest
from hypothesis import given, settings

from scancore.bench.job import Job
from scancore.bench.loop import measure, measure_trials
from scancore.bench.peers import PEERS
from scancore.bench.record import Record
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.support.errors import ScancoreError
from tests.support.graphs import graphs, make_graph
from tests.support.workflow import pretend_ppscan, script, some_edges

GRAPH = make_graph(some_edges())


def by_peer(peer, graph, ppscan=None):
    job = Job(Record("g", "original", peer, eps="0.4", mu=3), "", "", ppscan=ppscan)
    with resolve_name(PEERS[peer])(graph, job) as trial:
        return measure_trials(graph, job.record, trial, 1, [])


def by_us(graph):
    return measure(graph, Record("g", "original", "cpu-merge", eps="0.4", mu=3), Options(), 1)


@pytest.mark.parametrize("peer", ["networkit", "graphblas"])
@settings(max_examples=25)
@given(graphs())
def test_libraries_give_our_counts(peer, graph):
    pytest.importorskip(peer)
    theirs, ours = by_peer(peer, graph), by_us(graph)
    assert (theirs.digest, theirs.triangles, theirs.cores) == (ours.digest, ours.triangles, ours.cores)


@pytest.mark.parametrize("order", ["original", "random"])
def test_ppscan_is_charged_its_core_checking_phases_and_gives_only_cores(tmp_path, order):
    program = pretend_ppscan(tmp_path, "assert len(os.sched_getaffinity(0)) == 1; time.sleep(0.1)")
    record = by_peer("ppscan", reorder(GRAPH, order), program)
    assert (record.cores_digest, record.digest, record.triangles) == (by_us(GRAPH).cores_digest, None, None)
    assert record.samples["core_checking_s"] == pytest.approx([0.321])
    assert record.details == {"clustering_s": 4.0}
    assert 2**20 < record.peak_memory_bytes < 2**26


@pytest.mark.skipif("PPSCAN" not in os.environ, reason="set PPSCAN to a build of ppSCAN")
def test_the_real_ppscan_gives_our_cores():
    record = by_peer("ppscan", reorder(GRAPH, "random"), os.environ["PPSCAN"])
    assert record.cores_digest == by_us(GRAPH).cores_digest


def test_another_program_is_not_taken_for_ppscan(tmp_path):
    with pytest.raises(ScancoreError, match="printed no 'prune execution time'"):
        by_peer("ppscan", GRAPH, script(tmp_path / "other", "print('hello')"))
