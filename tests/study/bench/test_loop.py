from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest

from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.study.bench import loop
from scancore.study.bench.job import Job
from scancore.study.bench.loop import measure
from scancore.study.bench.record import TIME_COLUMNS, Record
from scancore.study.bench.trial import Answer, Trial
from scancore.study.bench.variants import VARIANTS
from scancore.support.errors import WrongAnswerError
from tests.support.graphs import make_graph
from tests.support.workflow import figures, some_edges

GRAPH = make_graph(some_edges())
CELL = Record("g", "original", "cpu-merge", eps="0.3", mu=3)


def measure_trials(trial, repeats):
    return loop.measure_trials(GRAPH, Job(CELL, VARIANTS[CELL.variant], repeats=repeats), trial, Options())


def trial_of(seconds, cores=1):
    return Trial(Answer(cores, "x"), dict.fromkeys(TIME_COLUMNS, seconds), details={"took": seconds})


def test_a_record_has_the_oracles_figures_and_every_sample():
    record = measure(GRAPH, CELL, Options(), repeats=3)
    assert tuple(map(str, (record.edges, record.triangles, record.cores))) == figures(some_edges(), "0.3", 3)
    total, *phases, without_transfer = (np.array(record.samples[column]) for column in TIME_COLUMNS)
    assert total.shape == (3,)
    assert total == pytest.approx(sum(phases)) == without_transfer
    assert record.hardware["cores"] >= 1
    assert {"scancore", "numba", "python"} <= record.versions.keys()


def test_digests_are_the_same_in_every_order_and_differ_with_the_answer():
    first, shuffled = (measure(graph, CELL, Options(), 1) for graph in (GRAPH, reorder(GRAPH, "random")))
    stricter = measure(GRAPH, replace(CELL, mu=6), Options(), 1)
    assert first.digest == shuffled.digest != stricter.digest
    assert first.cores_digest == shuffled.cores_digest != stricter.cores_digest


def test_the_warm_up_is_left_out_and_details_come_from_the_median():
    record = measure_trials(map(trial_of, [99, 3, 1, 2]).__next__, 3)
    assert (record.samples["compute_s"], record.details) == ([3, 1, 2], {"took": 2})


def test_answers_that_change_between_repeats_are_a_fault():
    with pytest.raises(WrongAnswerError, match="different answers"):
        measure_trials(iter([trial_of(1), trial_of(1, cores=2)]).__next__, 1)


def test_peak_memory_sees_freed_memory_but_not_what_came_before():
    def peak(megabytes):
        def trial():
            np.ones(megabytes << 20, np.uint8)
            return trial_of(1)

        return measure_trials(trial, 1).peak_memory_bytes / 2**20

    assert peak(200) - peak(0) == pytest.approx(200, abs=20)


def test_an_untimed_run_has_an_answer_and_no_time():
    record = measure(GRAPH, CELL, Options(emulate=True), repeats=3)
    assert (record.status, record.samples, record.peak_memory_bytes) == ("untimed", {}, None)
    assert record.digest


def emulated_pivot(task, **options):
    graph = make_graph([*combinations(range(6), 2), *pairwise(range(5, 60))])
    on_cpu = loop.measure(graph, Record("g", "original", "cpu-pivot", task=task), Options(), 0)
    cell = Record("g", "original", "cuda-pivot", task=task)
    return on_cpu, loop.measure(graph, cell, Options(emulate=True, **options), 0)


@pytest.mark.parametrize(
    ("task", "memory", "checked"),
    [
        ("core-checking", None, "cores"),
        ("cluster", None, "clusters"),
        ("cluster", 1200, "counts"),
        ("triangles", None, "totals"),
    ],
)
def test_a_kernel_that_returns_no_counts_still_records_the_whole_answer(task, memory, checked):
    on_cpu, on_gpu = emulated_pivot(task, gpu_memory=memory)
    fields = ("triangles", "digest", "cores", "cores_digest", "clusters_digest")
    assert [getattr(on_gpu, field) for field in fields] == [getattr(on_cpu, field) for field in fields]
    assert (on_gpu.triangles, on_gpu.checked) == (20, checked)


def test_flags_that_differ_from_the_kernel_s_own_counts_are_wrong(monkeypatch):
    monkeypatch.setattr("scancore.cuda.pivot.clustering.core_flags", lambda pool, mu: np.ones(60, np.bool_))
    with pytest.raises(WrongAnswerError, match="other cores"):
        emulated_pivot("core-checking")
