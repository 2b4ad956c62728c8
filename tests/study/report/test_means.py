"""Means over all datasets, and the marks on times that are less than they seem. The times are made up."""

import csv
from dataclasses import replace

import pytest

from scancore.study.report.findings import findings
from scancore.study.report.grouping import sections
from scancore.study.report.tables import write_tables
from scancore.study.report.timings import write_csvs
from tests.support.cli import scancore
from tests.support.records import record, untimed

TIMES, DAGGER = "\N{MULTIPLICATION SIGN}", "\N{DAGGER}"
LATER = [{"machine": "", "run": "two"}] * 3


def race(*seconds, **fields):
    """`mine` on the datasets g0, g1, ..., against a baseline that takes 8 s."""
    base = [record("base", 8, dataset=f"g{number}", baseline="base") for number in range(len(seconds))]
    return base + [
        record("mine", time, dataset=f"g{number}", baseline="base", **fields)
        for number, time in enumerate(seconds)
    ]


def rows(records, folder, name="means"):
    write_csvs(records, folder)
    return list(csv.DictReader((folder / f"{name}.csv").read_text().splitlines()))


def tables(records, folder):
    write_tables(records, folder)
    return {path.name: path.read_text() for path in folder.glob("*.*") if path.stem != "params"}


def test_a_mean_takes_the_losses_too_and_says_how_many_datasets_it_has(tmp_path):
    records = race(1, 2, 32)
    (row,) = rows(records, tmp_path)
    assert (row["variant"], row["baseline"], row["datasets"], row["verdict"]) == (
        "mine",
        "base",
        "3",
        "faster",
    )
    assert float(row["low"]) < float(row["speedup"]) == 2 < float(row["high"])
    written = tables(records, tmp_path)
    assert f"| Mean of 3 datasets | original | mine | base | 2.00{TIMES} |" in written["comparisons.md"]
    assert r"Mean of 3 datasets & original & mine & base & 2.00$\times$" in written["comparisons.tex"]
    assert r"against base, over 3 datasets: mine 2.00$\times$" in written["summary.tex"]
    said = findings(*sections(records))
    assert said["Mean speed-up"].startswith(f"Against base, over 3 datasets: mine 2.00{TIMES}")
    assert (
        f"mine won on 2 of 3 datasets. As a geometric mean over all 3, it was 2.00{TIMES}"
        in said["Fastest on the CPU"]
    )
    assert (
        f"base won on 1 of 3 datasets. As a geometric mean over all 3, it was 0.50{TIMES}"
        in said["Fastest on the CPU"]
    )


def test_two_orders_give_one_row(tmp_path):
    (row,) = rows(race(1, 1) + [replace(run, order="rev_deg") for run in race(4, 4)], tmp_path)
    assert (row["datasets"], row["orders"], row["speedup"]) == ("2", "original rev_deg", "4")


def test_a_variant_that_timed_out_on_a_dataset_is_not_faster_on_the_whole(tmp_path):
    records = [*race(1, 1, 1)[:-1], untimed("mine", "timed out", dataset="g2")]
    (row,) = rows(records, tmp_path)
    assert (row["datasets"], row["all_datasets"], row["speedup"], row["verdict"]) == (
        "2",
        "3",
        "8",
        "undecided",
    )
    assert "Mean of 2 of 3 datasets" in tables(records, tmp_path)["comparisons.md"]


def test_datasets_without_cores_are_also_left_out_of_a_second_mean(tmp_path):
    records = [replace(run, cores=0) if run.dataset == "g0" else run for run in race(0.125, 4, 4)]
    (row,) = rows(records, tmp_path)
    assert (row["datasets"], row["with_cores"], row["with_cores_speedup"]) == ("3", "2", "2")
    assert float(row["speedup"]) == pytest.approx(256 ** (1 / 3))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"rounds": LATER}, "different runs"),
        ({"threads": 4}, "different resources"),
        ({"gpus": 1}, "different resources"),
    ],
)
def test_only_cells_that_took_turns_with_equal_resources_get_a_verdict(tmp_path, fields, reason):
    records = race(1, 1, **fields)
    for row in rows(records, tmp_path) + rows(records, tmp_path, "comparisons"):
        assert (row["speedup"], row["verdict"], row["why_undecided"]) == ("8", "undecided", reason)
    assert not any("**" in text or "textbf" in text for text in tables(records, tmp_path).values())
    assert "won" not in str(findings(*sections(records)))


def test_a_time_from_another_run_is_marked_in_every_table(tmp_path):
    published = {"dataset": "snap_orkut", "edges": 117_185_083, "baseline": "base"}
    records = [record(name, threads=threads, **published) for name in ("base", "mine") for threads in (1, 2)]
    assert DAGGER not in str(tables(records, tmp_path))
    records[-1].rounds = LATER
    for name, text in tables(records, tmp_path).items():
        mark = DAGGER if name.endswith(".md") else r"$\dagger$"
        assert (
            name.endswith(".csv")
            or "datasets" in name
            or (text.count(mark) >= 2 and f"{mark} Not measured side by side" in text)
        ), name


@pytest.mark.parametrize(
    ("fields", "word"), [({"clock": "own"}, "self-reported"), ({"checked": "nothing"}, "unchecked")]
)
def test_a_time_that_rests_on_trust_is_marked_wherever_its_variant_is_named(tmp_path, fields, word):
    published = {"dataset": "snap_orkut", "edges": 117_185_083, "baseline": "base"}
    records = [
        record(name, seconds / threads / gain, threads=threads, order=order, **published | own)
        for name, seconds, own in (("base", 8, {}), ("mine", 1, fields))
        for threads in (1, 2)
        for order, gain in (("original", 1), ("rev_deg", 1 + 1 / seconds))
    ]
    texts = [
        text
        for name, text in tables(records, tmp_path).items()
        if name.endswith(".md") and "datasets" not in name
    ]
    for text in [*texts, str(findings(*sections(records)))]:
        assert text.count(f"({word})") == text.replace("mine, 1", "mine").count("mine") > 0, text


def test_a_clusters_jobs_are_labelled_and_judged_more_strictly(tmp_path):
    (in_turns,) = rows(race(4), tmp_path)
    queued = [replace(run, rounds=[entry | {"queue": "slurm"} for entry in run.rounds]) for run in race(4)]
    (row,) = rows(queued, tmp_path)
    assert (row["verdict"], row["side_by_side"]) == ("faster", "same run") and row["low"] < in_turns["low"]
    assert "separate jobs of a cluster, not in turns" in tables(queued, tmp_path)["summary.tex"]


def test_a_method_of_exchange_is_set_against_mpis_own(tmp_path):
    seconds = {"optimal": 1, "mpi": 2, "auto": 4}
    records = [
        record(name, factor * time, ranks=2, alltoall=method, baseline="base")
        for name, factor in (("base", 3), ("mine", 1))
        for method, time in seconds.items()
    ]
    found = {
        (row["variant"], row["alltoall"]): (row["baseline"], row["speedup"])
        for row in rows(records, tmp_path)
    }
    assert found == {
        **{(name, "optimal"): (f"{name}, alltoall mpi", "2") for name in ("base", "mine")},
        **{(name, "auto"): (f"{name}, alltoall mpi", "0.5") for name in ("base", "mine")},
        ("mine", "mpi"): ("base, alltoall mpi", "3"),
    }


def test_a_report_takes_another_baseline(tmp_path):
    for number, run in enumerate(race(2)):
        run.write(tmp_path / f"{number}.json")
    assert scancore("report", tmp_path, "-o", tmp_path / "out", "--baseline", "mine").returncode == 0
    (row,) = csv.DictReader((tmp_path / "out/means.csv").read_text().splitlines())
    assert (row["variant"], row["baseline"], row["speedup"]) == ("base", "mine", "0.25")
    assert (
        "choose from base, mine"
        in scancore("report", tmp_path, "-o", tmp_path / "out", "--baseline", "x").stderr
    )
