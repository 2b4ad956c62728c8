import os
from dataclasses import replace
from itertools import combinations
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import example, given, settings

from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.variant import Command
from scancore.study.bench.job import Job
from scancore.study.bench.loop import measure, measure_kernel
from scancore.study.bench.record import Record
from scancore.study.bench.variants import VARIANTS
from scancore.support.errors import ScancoreError
from tests.support import oracle
from tests.support.graphs import graphs, make_graph, naive_counts
from tests.support.workflow import pretend_ppscan, script, some_edges

GRAPH = make_graph(some_edges())


def by_peer(peer, graph, ppscan=None, task="core-checking"):
    variant = replace(VARIANTS[peer], command=Command([ppscan]))
    job = Job(Record("g", "original", peer, eps="0.4", mu=3, task=task), variant, repeats=1)
    with TemporaryDirectory() as scratch:
        return measure_kernel(graph, replace(job, scratch=scratch), Options())


def by_us(graph, task="core-checking"):
    return measure(graph, Record("g", "original", "cpu-merge", eps="0.4", mu=3, task=task), Options(), 1)


@settings(max_examples=25)
@given(graphs())
def test_pruning_and_counting_in_another_order_give_the_oracles_clustering(graph):
    shuffled = reorder(graph, "random")
    pruned, counted = by_peer("cpu-pruned", shuffled, task="cluster"), by_us(graph, "cluster")
    rows = np.repeat(np.arange(graph.vertices), graph.degrees).tolist()
    expected = oracle.scan(oracle.adjacency(zip(rows, graph.neighbours.tolist(), strict=True)), "0.4", 3)
    assert pruned.clusters == len({cluster for _, _, cluster in expected} - {None})
    assert (pruned.clusters_digest, pruned.checked) == (counted.clusters_digest, "clusters")
    flags_only = by_peer("cpu-pruned", shuffled)
    assert (flags_only.cores_digest, flags_only.checked) == (counted.cores_digest, "cores")


def test_each_task_gives_its_own_answer():
    counted, checked, clustered = (by_us(GRAPH, task) for task in ("count", "core-checking", "cluster"))
    assert (counted.cores, counted.samples["sim_cal_s"], checked.clusters) == (None, [0], None)
    assert counted.triangles == checked.triangles == clustered.triangles > 0
    assert counted.digest != checked.digest == clustered.digest


@pytest.mark.parametrize("peer", ["networkit", "graphblas"])
@settings(max_examples=25)
@given(graphs())
def test_libraries_give_our_counts(peer, graph):
    pytest.importorskip(peer)
    theirs, ours = by_peer(peer, graph), by_us(graph)
    assert (theirs.digest, theirs.triangles, theirs.cores) == (ours.digest, ours.triangles, ours.cores)


@pytest.mark.parametrize("name", ["cpu-pivot", "cpu-bitmap", "networkit", "graphblas"])
@settings(max_examples=25)
@given(graphs())
@example(make_graph([*combinations(range(30), 2), *((0, leaf) for leaf in range(30, 130))]))  # skewed
def test_every_way_to_the_triangles_gives_the_oracles_total(name, graph):
    if VARIANTS[name].adapter:
        pytest.importorskip(name)
        record = by_peer(name, graph, task="triangles")
    else:
        record = measure(graph, Record("g", "original", name, task="triangles"), Options(), 1)
    assert (record.triangles, record.checked) == (sum(naive_counts(graph)) // 6, "totals")
    assert record.samples["core_checking_s"][0] > 0
    assert (record.samples["sim_cal_s"][0] > 0) == (name in ("cpu-bitmap", "networkit"))  # their sum is timed


@pytest.mark.parametrize("order", ["original", "random"])
def test_ppscan_is_charged_its_core_checking_phases_and_gives_only_cores(tmp_path, order):
    program = pretend_ppscan(tmp_path, "time.sleep(0.2)")
    record = by_peer("ppscan", reorder(GRAPH, order), program)
    assert (record.cores_digest, record.digest, record.triangles) == (by_us(GRAPH).cores_digest, None, None)
    assert record.samples["core_checking_s"] == pytest.approx([0.321])
    assert record.details == {"clustering_s": 4.0}
    assert by_peer("ppscan", GRAPH, program, "cluster").samples["core_checking_s"] == [4.0]
    assert 2**20 < record.peak_memory_bytes < 2**26


@pytest.mark.skipif("PPSCAN" not in os.environ, reason="set PPSCAN to a build of ppSCAN")
def test_the_real_ppscan_gives_our_cores():
    record = by_peer("ppscan", reorder(GRAPH, "random"), os.environ["PPSCAN"])
    assert record.cores_digest == by_us(GRAPH).cores_digest


def test_another_program_is_not_taken_for_ppscan(tmp_path):
    with pytest.raises(ScancoreError, match="printed no 'prune execution time'"):
        by_peer("ppscan", GRAPH, script(tmp_path / "other", "print('hello')"))
