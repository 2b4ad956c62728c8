from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from scancore.study.report import reproduction
from scancore.study.report.findings import findings, plain_lines
from scancore.study.report.grouping import sections
from tests.support.records import like_published, record

TIMES = "\N{MULTIPLICATION SIGN}"


def found(records):
    (section,) = sections(records)
    return findings(section)


def slowed(run, factor):
    return replace(
        run, samples={name: [factor * time for time in times] for name, times in run.samples.items()}
    )


def test_a_clear_lead_is_a_win_with_each_variant_in_its_better_order():
    said = found([record(), record("cpu-merge", 8), record("cpu-merge", 2, order="rev_deg")])
    assert (
        said["Fastest on the CPU"] == f"cpu-pivot won on g, 2.00{TIMES} (1.92 to 2.09) as fast as cpu-merge."
    )
    assert f"Largest gain: 4.00{TIMES} (3.83 to 4.17), cpu-merge on g" in said["Vertex order"]


@pytest.mark.parametrize(
    ("seconds", "spread"),
    [(1.02, (1, 1, 1)), (1.5, (0.6, 1, 1.1)), (9, (1,))],
    ids=["close", "noisy", "once"],
)
def test_a_difference_within_the_noise_is_no_win(seconds, spread):
    said = found(
        [
            record("cuda-4-8"),
            record("cuda-1-32", seconds, spread),
            record("cuda-4-8", seconds, spread, order="rev_deg"),
            record("cuda-1-32", 1, order="random", gpus=2),
            record("cuda-1-32", seconds, spread, order="random"),
        ]
    )
    assert said["Fastest on a GPU"].startswith("Undecided on 1 dataset: ")
    assert "made 0 faster and 0 slower, and left 1 undecided" in said["Vertex order"]
    assert said["More GPUs"] == "From 1 to 2 GPUs, no variant gained beyond its interval."


def test_variants_race_on_equal_resources():
    runs = [record("cuda-4-8", 1), record("cuda-1-32", 2), record("cuda-1-32", 0.1, gpus=8)]
    assert found(runs)["Fastest on a GPU"].startswith("cuda-4-8 won")


def test_an_emulated_time_is_never_a_finding():
    said = found([record("cuda-4-8", 0.001, status="emulated")])
    assert list(said) == ["Not measured"]
    assert "No GPU time was measured" in said["Not measured"]


def test_the_published_table_confirms_itself():
    said = found(like_published(["snap_orkut", "webgraph_it"], factor=0.25))
    assert said["Published ranking"] == "Held for 4 of 4 tables."
    assert said["Published effect of rev_deg"] == "Held for 2 of 2 datasets."
    assert said["Published times"].count(f"4.00{TIMES} (3.9") == 2


def test_a_changed_ranking_and_a_changed_effect_are_reported():
    runs = [
        slowed(run, 100) if (run.variant, run.order) == ("cuda-bitmap-warp-per-vertex", "rev_deg") else run
        for run in like_published(["webgraph_it"])
    ]
    said = found(runs)
    assert "Did not hold for 1 of 2 tables: webgraph_it (rev_deg)." in said["Published ranking"]
    assert said["Published effect of rev_deg"] == "Did not hold for 1 of 1 dataset: webgraph_it."


def test_with_one_round_the_published_claims_stay_undecided():
    runs = [
        replace(run, samples={name: times[:1] for name, times in run.samples.items()}, rounds=[])
        for run in like_published(["snap_orkut"])
    ]
    assert found(runs)["Published ranking"].startswith("Undecided for 2 of 2")
    assert found(runs)["Published effect of rev_deg"].startswith("Undecided")


@pytest.mark.parametrize(("seconds", "words"), [(4.766, f"0.50{TIMES}"), (2.383, f"1.00{TIMES}")])
def test_a_cpu_time_stands_against_the_best_published_one(seconds, words):
    said = found([record(seconds=seconds, dataset="snap_orkut", edges=117_185_083)])
    assert said["Published times"].startswith(f"cpu-pivot was {words} (")
    assert said["Published times"].endswith("no verdict on the programs.")
    assert said["Published ranking"].startswith("Not tested: none of the published variants")


def test_another_graph_setting_or_gpu_count_is_not_set_against_the_published_times():
    runs = like_published(["snap_orkut"])
    assert "Published times" not in found([replace(run, edges=1000) for run in runs])
    assert "Published times" not in found([replace(run, eps="0.5") for run in runs])
    assert "Published times" not in found([replace(run, gpus=2) for run in runs])


def with_noise(runs, noise, seed):
    factors = np.exp(np.random.default_rng(seed).normal(0, noise, (len(runs), 3)))
    return [
        replace(run, samples={column: (times * own).tolist() for column, times in run.samples.items()})
        for run, own in zip(runs, factors, strict=True)
    ]


def outcomes(runs):
    compared = reproduction.comparisons(sections(runs)[0])
    rankings = [one.ranking(order) for one in compared for order in ("original", "rev_deg")]
    return [verdict.outcome for verdict in rankings if verdict], [one.rev_deg().outcome for one in compared]


@pytest.mark.parametrize("noise", [0.02, 0.1])
def test_the_published_times_with_noise_are_hardly_ever_refuted(noise):
    runs = like_published()
    for kind in zip(*(outcomes(with_noise(runs, noise, seed)) for seed in range(10)), strict=True):
        tally = Counter(outcome for own in kind for outcome in own)
        assert 20 * tally[reproduction.FAILED] <= tally.total()
        assert noise > 0.02 or tally[reproduction.HELD] > 0.95 * tally.total()


@pytest.mark.parametrize("noise", [0.02, 0.1])
def test_a_real_reversal_is_found_through_the_noise(noise):
    other = {"original": "rev_deg", "rev_deg": "original"}
    swapped = [replace(run, order=other[run.order]) for run in like_published(["webgraph_it"])]
    for seed in range(10):
        rankings, effects = outcomes(with_noise(swapped, noise, seed))
        assert {*rankings, *effects} == {reproduction.FAILED}


def test_one_round_gives_the_times_without_a_verdict():
    lines = plain_lines(sections([record("cpu-merge", 2, (1,)), record("cpu-pivot", 1, (1,))]))
    assert "  Fastest on the CPU: cpu-pivot has the lowest time on g, 1.00 s." in lines
