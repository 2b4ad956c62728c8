"""The figures in the README and the manual are those of the committed records."""

import csv
import re

import pytest

from benchmarks import figures
from scancore.study.report.agreement import faults
from scancore.study.report.grouping import total
from scancore.study.report.sources import read_results
from tests.support.cli import scancore
from tests.support.graphs import REPOSITORY

MEASURED = REPOSITORY / "results/measured"


def test_the_manual_has_the_tables_that_the_records_give():
    page = " ".join((REPOSITORY / "docs/performance.md").read_text("utf-8").split())
    for part in figures.PARTS:
        assert " ".join(part().split()) in page, "run benchmarks/figures.py, and paste what it prints"


def reported(study, folder, table, *options):
    assert scancore("report", MEASURED / study, "-o", folder, *options).returncode == 0
    return list(csv.DictReader((folder / table).read_text().splitlines()))


@pytest.mark.slow
def test_the_readmes_figures_are_those_of_the_records(tmp_path):
    readme = " ".join((REPOSITORY / "README.md").read_text("utf-8").split())
    means = reported(
        "cpu-study", tmp_path, "means.csv", *(f"--baseline={name}" for name in figures.BASELINES)
    )
    (counting,) = (row for row in means if (row["variant"], row["task"]) == ("cpu-pivot", "count"))
    clustering = [row for row in means if row["variant"] == "cpu-auto"]
    ratios = [
        figures.lead("count", figures.STUDY, figures.COUNTERS).ratio,
        *(row["with_cores_speedup"] for row in clustering),
        figures.lead("triangles", figures.TRIANGLES, figures.TOTALLERS).ratio,
    ]
    assert re.findall(r"\*\*([\d.]+) times", readme) == [f"{float(ratio):.1f}" for ratio in ratios]
    assert f"over {counting['datasets']} graphs" in readme
    assert "on the {}, {} and {} graphs".format(*(row["with_cores"] for row in clustering)) in readme


def test_the_readme_has_the_range_of_the_generated_published_datasets():
    readme = " ".join((REPOSITORY / "README.md").read_text("utf-8").split())
    lfr, billions = (figures.beside_the_published(study) for study in figures.GENERATED)
    assert (len(lfr), len(billions)) == (5 * 2, 4 * 2)
    ratios = [total(cells["cpu-pivot"]).seconds / published for cells, published in lfr + billions]
    assert f"**{min(ratios):.1f} to {max(ratios):.1f} times** as long" in readme
    records = [cells["cpu-pivot"] for cells, _ in billions]
    seconds = [total(record).seconds for record in records]
    gigabytes = max(record.peak_memory_bytes for record in records) / 1e9
    assert f"**{min(seconds):.0f} to {max(seconds):.0f} seconds** and {gigabytes:.0f} GB" in readme
    assert not any(record.cores for record in records)


@pytest.mark.parametrize("study", sorted(MEASURED.glob("cpu-*")), ids=lambda study: study.name)
def test_every_committed_answer_was_checked_and_agrees(study):
    records = read_results(study)
    assert faults(records) == []
    assert "nothing" not in {record.checked for record in records}
