"""A real graph through the rule measure_gpu, with the mock driver for its cards."""

from dataclasses import replace

import pytest

from scancore.study.bench.record import EMULATED, KERNELS_ALONE, OK, TIME_COLUMNS
from scancore.study.report.tables import write_tables
from tests.support import mock_driver
from tests.support.cli import scancore
from tests.support.graphs import expected_figures, sample
from tests.support.workflow import Workspace

pytestmark = pytest.mark.slow

FILE = "metis/lesmis.graph"
VARIANTS = ["cuda-bitmap-warp-per-vertex", "cuda-pivot"]


def gpu_rows(table):
    """Of core_checking.md, by their labels."""
    rows = [[cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table.read_text().splitlines()]
    return {row[0]: row[1:] for row in rows if row and row[0].startswith("cuda-")}


def test_one_card_and_two_as_far_as_the_five_column_table(tmp_path):
    settings = {"catalogue": {"mine": {"path": str(sample(FILE))}}, "orders": ["rev_deg"], "gpus": [1, 2]}
    space = Workspace(tmp_path, variants=[*VARIANTS, "cpu-pivot"], **settings)
    environment = mock_driver.environment(mock_driver.build(tmp_path), cards=2)
    done = scancore("run", "--verbose", cwd=space.path, env=environment)
    assert done.returncode == 0 and done.stderr.count("rule measure_gpu:") == 4, done.stderr

    right = next(row for row in expected_figures() if row["file"] == FILE)
    on_cards = [record for record in space.records() if record.gpus]
    assert sorted(len(record.hardware["gpus"]) for record in on_cards) == [1, 1, 2, 2]
    assert {(r.edges, r.triangles, r.digest) for r in space.records()} == {
        (right["edges"], right["triangles"], on_cards[0].digest)
    }

    assert all(("cuda" in record.versions) == bool(record.gpus) for record in space.records())

    # The mock's times are in the records, and in nothing that is made from them.
    labels = {f"{variant}, {gpus}" for variant in VARIANTS for gpus in ("1 GPU", "2 GPUs")}
    shown = gpu_rows(space.path / "results/tables/core_checking.md")
    assert {label: row[0] for label, row in shown.items()} == dict.fromkeys(labels, "emulated, not timed")
    for row in space.rows():
        is_mock = row["gpus"] != "0"
        assert (row["status"] == EMULATED) == is_mock == (not row["core_checking_s"])
        assert not row[KERNELS_ALONE]
    assert not space.rows("results/comparisons.csv")
    assert "No GPU time was measured" in (space.path / "results/findings.txt").read_text()

    # The same records from a card would fill all five columns.
    write_tables(
        [replace(record, status=OK, baseline=VARIANTS[0]) for record in on_cards], tmp_path / "as if real"
    )
    table = tmp_path / "as if real/core_checking.md"
    assert "Real Comp" in table.read_text() and "Remove Data-Transfer Time" in table.read_text()
    filled = gpu_rows(table)
    assert filled.keys() == labels
    for *row, speed, peak in filled.values():
        assert float(speed) > 0 and peak.endswith("iB")
        seconds = dict(zip(TIME_COLUMNS, map(float, row), strict=True))
        phases = seconds["bin_search_s"] + seconds["sim_cal_s"] + seconds["compute_s"]
        assert (
            0 < seconds["without_transfer_s"] <= seconds["core_checking_s"] == pytest.approx(phases, rel=0.02)
        )
    assert "kernels alone" in (tmp_path / "as if real/comparisons.md").read_text()
