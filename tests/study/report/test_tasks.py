"""The total of triangles is a task of its own, and never counts as core checking. The times are made up."""

import csv
from dataclasses import replace

from scancore.study.report.findings import findings
from scancore.study.report.grouping import sections
from scancore.study.report.page import write_page
from scancore.study.report.plots import panels_of
from scancore.study.report.tables import write_tables
from scancore.study.report.timings import write_csvs
from tests.support.records import record

ORKUT = {"dataset": "snap_orkut", "edges": 117_185_083, "triangles": 627_584_181}
TOTAL_ALONE = {"task": "triangles", "checked": "totals", "cores": None, "digest": None, "cores_digest": None}
TRIANGLES = [record("cpu-pivot", 1, **ORKUT, **TOTAL_ALONE), record("tc", 4, **ORKUT, **TOTAL_ALONE)]
BOTH = [record("cpu-pivot", 9, **ORKUT), record("cpu-merge", 27, **ORKUT), *TRIANGLES]
HEADING = "Test CPU, 16 GiB; triangles"


def test_it_has_its_own_findings_whatever_eps_its_records_name():
    checking, counting = sections([*BOTH[:-1], replace(BOTH[-1], eps="0.5", mu=2)])
    assert counting.title == HEADING
    assert "4.00" in findings(counting)["Fastest on the CPU"]
    assert "Published times" in findings(checking).keys() - findings(counting).keys()
    assert "tc" not in str(findings(checking))


def test_it_has_its_own_tables_and_none_under_core_checking(tmp_path):
    write_tables(BOTH, tmp_path)
    for name in ("summary", "comparisons"):
        before, _, own = (tmp_path / f"{name}.md").read_text().partition(f"## {HEADING}\n")
        assert "| tc |" in own and "| tc |" not in before and "cpu-merge" not in own
    for name in ("core_checking", "published"):
        text = (tmp_path / f"{name}.md").read_text()
        assert "| cpu-merge |" in text and "| tc |" not in text and "triangles" not in text


def test_it_has_its_own_panels_and_no_phases():
    groups = {name: [panel.group for panel in own] for name, own in panels_of(BOTH).items()}
    assert {name for name, own in groups.items() if any(HEADING in group for group in own)} == {
        "overview",
        "variants",
    }
    assert len(groups["phases"]) == len(groups["published"]) == 1


def test_its_rows_have_no_eps_or_mu(tmp_path):
    write_csvs(TRIANGLES, tmp_path)
    for name in ("timings", "comparisons", "means"):
        rows = csv.DictReader((tmp_path / f"{name}.csv").read_text().splitlines())
        assert {(row["task"], row["eps"], row["mu"]) for row in rows} == {("triangles", "", "")}


def test_its_page_is_not_headed_core_checking(tmp_path):
    write_page(TRIANGLES, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<h1>Counting triangles with scancore</h1>" in page
    assert "Core-Checking" not in page and "Core checking" not in page
