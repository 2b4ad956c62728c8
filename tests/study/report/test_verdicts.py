"""Intervals, and the verdicts that follow from them. The times here are drawn at random, not measured."""

import csv
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from scancore.study.report.comparisons import changes, matches
from scancore.study.report.grouping import gain, sections
from scancore.study.report.sources import joined, read_results
from scancore.study.report.statistics import APART, DIFFERENT_RUNS, IN_TURNS, Timing, mean_speed_up, speed_up
from scancore.study.report.timings import write_csvs
from scancore.support.errors import InputError
from tests.support.records import LAPTOP, record, untimed

HERE, THERE = LAPTOP | {"id": "aaaa"}, LAPTOP | {"id": "bbbb"}


def drawn(random, seconds, rounds=5, noise=0.12):
    return Timing(tuple(seconds * random.lognormal(0, noise, rounds)), runs=("one",) * rounds)


def verdicts(records):
    return [
        (match.record.variant, match.baseline, match.against and gain(match.record, match.against).verdict)
        for match in matches(sections(records))
    ]


def test_the_interval_is_welchs_on_logarithms_widened_more_when_two_runs_are_compared():
    random = np.random.default_rng(0)
    new, old = drawn(random, 1), drawn(random, 2, noise=0.3)
    expected = np.exp(
        stats.ttest_ind(np.log(old.rounds), np.log(new.rounds), equal_var=False).confidence_interval()
    )
    for other, widening in ((old, IN_TURNS), (replace(old, runs=("two",) * 5), APART)):
        found = speed_up(new, other, despite=DIFFERENT_RUNS)
        assert [found.low * widening, found.high / widening] == pytest.approx(expected)


@pytest.mark.parametrize(("rounds", "cases"), [(3, 1), (5, 1), (5, 4)])
def test_the_interval_holds_the_true_ratio_19_times_in_20(rounds, cases):
    random = np.random.default_rng(1)
    gains = [
        mean_speed_up((drawn(random, 1, rounds), drawn(random, 1.5, rounds, 0.2)) for _ in range(cases))
        for _ in range(400)
    ]
    assert sum(one.low <= 1.5 <= one.high for one in gains) >= 380
    assert all((one.verdict == "faster") == (one.low > 1) for one in gains)
    assert "slower" not in {one.verdict for one in gains}


def test_repeats_of_one_process_give_no_verdict():
    one_process = [{"machine": "", "run": "one"}]
    runs = [
        record(seconds=seconds, variant=name, rounds=one_process) for name, seconds in (("a", 9), ("b", 1))
    ]
    assert verdicts(runs) == [("b", "a", "undecided")]


def test_rounds_on_two_machines_give_no_verdict():
    mixed = record("b", 1, hardware=HERE)
    mixed.rounds = [*mixed.rounds[:2], {"machine": "bbbb", "run": "one"}]
    for other in (mixed, record("b", 1, hardware=THERE)):
        assert verdicts([record("a", 9, hardware=HERE), other]) == [("b", "a", "undecided")]


def test_an_unchecked_variant_can_lose_but_not_win():
    runs = [record("a", 2), record("b", 1, checked="nothing"), record("c", 4, checked="nothing")]
    assert verdicts(runs) == [("b", "a", "undecided"), ("c", "a", "slower")]


def test_a_cell_meets_the_baseline_in_its_order_and_on_its_threads():
    runs = [record("z", 8 / threads, threads=threads, baseline="z") for threads in (1, 2)]
    runs += [record("b", 6, threads=threads, baseline="z") for threads in (2, 1)]
    runs += [record("b", order="rev_deg", baseline="z")]
    assert [verdict for *_, verdict in verdicts(runs)] == ["slower", "faster", None]


def test_a_win_on_the_whole_task_does_not_hide_a_loss_of_the_kernels(tmp_path):
    def on_card(variant, whole, alone):
        made = record(variant, whole, baseline="cuda-4-8")
        return replace(made, samples=made.samples | {"kernels_s": [alone * 0.99, alone, alone * 1.01]})

    runs = [on_card("cuda-4-8", 8, 0.5), on_card("cuda-pivot", 2, 1), record("cuda-2-16", 4)]
    write_csvs(runs, tmp_path)
    text = (tmp_path / "comparisons.csv").read_text()
    rows = {row["variant"]: row for row in csv.DictReader(text.splitlines())}
    ours, without_events = rows["cuda-pivot"], rows["cuda-2-16"]
    assert (float(ours["speedup"]), float(ours["kernels_speedup"])) == pytest.approx((4, 0.5))
    assert (ours["verdict"], ours["kernels_verdict"]) == ("faster", "slower")
    assert without_events["speedup"] and not without_events["kernels_speedup"]


@pytest.mark.parametrize(
    ("new", "verdict", "is_worse"),
    [
        (record(seconds=2), "slower", True),
        (record(seconds=0.5), "faster", False),
        (record(seconds=1.02), "undecided", False),
        (record(seconds=2, hardware=THERE), "undecided", False),
        (record(seconds=2, graph_notes={"fingerprint": "other"}), "undecided", False),
        (untimed("cpu-pivot", "wrong"), "wrong", True),
        (untimed("cpu-pivot", "too few cores"), "undecided", False),
    ],
)
def test_a_change_is_judged(new, verdict, is_worse):
    (change,) = changes([record()], [new])
    assert (change.verdict, change.is_worse) == (verdict, is_worse)


def test_a_version_1_record_that_was_measured_again_is_not_compared():
    version_1 = replace(record(seconds=9), rounds=[])
    (change,) = changes([version_1, record(seconds=2)], [version_1, record(seconds=1)])
    assert change.speed_up.startswith("2.00")


def test_results_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="no timed cell in common"):
        changes([record()], [record(eps="0.5")])


@pytest.mark.parametrize("hardware", [LAPTOP, HERE], ids=["without an id", "with one id"])
def test_two_machines_with_one_cpu_never_replace_each_other(tmp_path, hardware):
    for folder, seconds in (("a", 1), ("b", 2), ("copy of b", 2)):
        for order in ("original", "rev_deg"):
            (tmp_path / folder / "g" / order).mkdir(parents=True)
            record(seconds=seconds, order=order, hardware=hardware).write(
                tmp_path / folder / "g" / order / "r.json"
            )
    study = sections(joined([record(seconds=3, hardware=hardware)], sorted(tmp_path.rglob("*.json"))))
    assert [len(section.records) for section in study] == [1, 2, 2]
    assert len({section.machine for section in study}) == 3


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "holds no run records"), (b"PK", "nor a whole bundle")]
)
def test_what_is_no_result_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "x").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_results(tmp_path / "x" if content else tmp_path)


def test_a_cut_or_oversized_bundle_is_refused(tmp_path, monkeypatch):
    bundle, cut = tmp_path / "bundle.zip", tmp_path / "cut.zip"
    with zipfile.ZipFile(bundle, "w") as packed:
        packed.writestr("records/one.json", record().to_json())
    assert read_results(bundle) == [record()]
    cut.write_bytes(bundle.read_bytes()[:-30])
    with pytest.raises(InputError, match="nor a whole bundle"):
        read_results(cut)
    monkeypatch.setattr("scancore.study.report.sources._LARGEST_RECORD", 100)
    with pytest.raises(InputError, match="holds a record of over"):
        read_results(bundle)
