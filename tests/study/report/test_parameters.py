"""Entries with parameters: the best values, and time against each parameter."""

from scancore.study.report.figures import Figures
from scancore.study.report.findings import findings
from scancore.study.report.grouping import sections
from scancore.study.report.parameters import without_the_slowest
from scancore.study.report.plots import panels_of
from scancore.study.report.plots.sheet import sheet
from scancore.study.report.tables import params
from tests.support.records import record, untimed


def swept(seconds, **fields):
    return [
        record(f"k-{block}-{mode}", taken, family="k", params={"block": block, "mode": mode}, **fields)
        for (block, mode), taken in seconds.items()
    ]


CLEAR = {(128, "a"): 4, (128, "b"): 1, (64, "a"): 2, (64, "b"): 3}
CLOSE = CLEAR | {(64, "a"): 1.01}


def test_the_lowest_time_is_the_best_only_if_it_beats_every_other():
    broken = untimed(
        "k-2048-a", "failed", family="k", params={"block": 2048, "mode": "a"}, message="too many"
    )
    study = sections([*swept(CLEAR), broken, *swept(CLOSE, dataset="h")])
    best, by_block, by_mode = params.tables(study[0])
    assert [row[:4] for row in best.rows] == [
        ["g", "original", "block 128, mode b", "best"],
        ["h", "original", "block 128, mode b", "tied with 1 of the 3 others"],
    ]
    assert best.notes == ["No time (failed) with (block 2048, mode a). too many"]
    assert by_block.headings[2:] == ["64", "128", "2048"]
    assert by_block.rows[0][2:] == ["2.00", "1.00", "\N{EN DASH}"]
    assert by_mode.rows[1][2:] == ["1.01", "1.00"]
    assert findings(study[0])["Parameters"] == (
        "For k, of 2 cases: best in 1 with block 128, mode b; no combination beat all others in 1."
    )


def test_one_round_names_no_best():
    best, *_ = params.tables(*sections(swept(CLEAR, spread=(1,))))
    assert best.rows[0][3] == "undecided: too few rounds"


def test_the_plot_has_a_panel_for_each_parameter():
    figure = sheet(panels_of(swept(CLEAR))["params"], "", Figures())
    assert [axes.get_xlabel() for axes in figure.axes] == ["block", "mode"]
    assert [round(y, 3) for y in figure.axes[0].lines[0].get_ydata()] == [2, 1]


def test_other_plots_keep_only_the_quickest_combinations():
    many = swept({(block, "a"): block for block in range(100, 0, -1)})
    kept = without_the_slowest([record("cpu-pivot", 500), *many])
    assert [one.params.get("block") for one in kept] == [None, *range(8, 0, -1)]
