"""The figures in the README and the manual are those of the committed records."""

import pytest

from benchmarks import figures
from scancore.study.report.agreement import faults
from scancore.study.report.sources import read_results
from tests.support.graphs import REPOSITORY


def test_the_manual_has_the_tables_that_the_records_give():
    page = " ".join((REPOSITORY / "docs/performance.md").read_text("utf-8").split())
    for part in figures.PARTS:
        assert " ".join(part().split()) in page, "run benchmarks/figures.py, and paste what it prints"


def test_the_readme_has_their_means():
    readme = (REPOSITORY / "README.md").read_text("utf-8")
    assert all(f"**{gain.ratio:.1f} times**" in readme for gain in figures.headlines())


@pytest.mark.parametrize("study", [figures.STUDY, figures.SCALE], ids=lambda study: study.name)
def test_every_committed_answer_was_checked_and_agrees(study):
    records = read_results(study)
    assert faults(records) == []
    assert "nothing" not in {record.checked for record in records}
