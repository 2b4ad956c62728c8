from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from scancore.scan.registry import is_cuda
from scancore.study.bench.variants import VARIANTS
from scancore.study.report import PLOT_FORMATS, PLOT_NAMES
from scancore.study.report.figures import Figures
from scancore.study.report.plots import PLOTS, panels_of, write_plots
from scancore.study.report.plots.sheet import render, sheet
from scancore.study.report.plots.style import styled, variant_styles
from tests.support.records import AWKWARD_NAMES, like_published, on_cpu, record

STUDIES = {
    "cpu": lambda: on_cpu(["g"], threads=(1, 2), ranks=(1, 2)),
    "machines": lambda: (
        on_cpu(["g", "x" * 100]) + like_published(["lfr_graphs/n4000000_k60_C0dot1_Bin"], gpus=(1, 2))
    ),
    "all 18": lambda: like_published(gpus=(1, 2, 4, 8)),
}


def drawn(name, records, **choices):
    figures = Figures(**choices)
    panels = panels_of(figures.shown(records))[name]
    with styled():
        return sheet(panels, PLOTS[name].title, figures) if panels else None


@pytest.mark.parametrize("study", ["cpu", "machines", pytest.param("all 18", marks=pytest.mark.slow)])
@pytest.mark.parametrize("width", ["column", "page"])
def test_no_heading_panel_or_legend_is_cut_off_or_covers_another(study, width):
    records = STUDIES[study]()
    figures = {name: figure for name in PLOT_NAMES if (figure := drawn(name, records, width=width))}
    assert len(figures) >= 5
    for name, figure in figures.items():
        assert study == "machines" or (figure.get_figwidth() <= 7 and figure.get_figheight() <= 8.5), name
        renderer = FigureCanvasAgg(figure).get_renderer()
        parts = [*figure.axes, *figure.legends, *(text for text in figure.texts if text.get_text())]
        with styled():
            boxes = [part.get_tightbbox(renderer).padded(-1) for part in parts]
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners()), name
        assert not any(first.overlaps(second) for first, second in combinations(boxes, 2)), name


def test_a_plot_without_data_says_so_in_place_of_an_older_one(tmp_path):
    (tmp_path / "published.png").touch()
    write_plots(on_cpu([AWKWARD_NAMES[-1]]), tmp_path)
    assert tuple(PLOTS) == PLOT_NAMES
    for suffix in PLOT_FORMATS:
        files = list(tmp_path.glob(f"*.{suffix}"))
        assert {file.stem for file in files} == set(PLOT_NAMES)
        assert all(suffix.upper().encode() in file.read_bytes()[:4] for file in files)
    assert "Nothing to show. Only one eps was timed." in (tmp_path / "captions.md").read_text()


def test_only_the_pdf_lacks_its_title(monkeypatch):
    texts = {}

    def note_texts(figure, _, format, **__):
        texts[format] = {text.get_text() for text in figure.texts}

    monkeypatch.setattr(Figure, "savefig", note_texts)
    for suffix in PLOT_FORMATS:
        render(panels_of([record()])["variants"], "Time by variant", suffix)
    assert texts["png"] - texts["pdf"] == {"Time by variant", "Test CPU, 16 GiB; eps 0.2, mu 5"}


def test_a_plot_that_must_drop_datasets_to_fit_is_drawn_once():
    drawn_panels = []
    panels = [panel._replace(draw=drawn_panels.append) for panel in panels_of(on_cpu("abcdef"))["variants"]]
    figure = sheet(panels, "", Figures("column"))
    assert 1 < len(figure.axes) < 6 and figure.get_figheight() <= 8.5
    assert drawn_panels == figure.axes


def test_each_setting_keeps_panels_of_its_own():
    runs = [
        record(dataset=f"{mu}-{edges}", edges=edges, mu=mu) for mu in range(2, 10) for edges in range(1, 9)
    ]
    figure = drawn("variants", runs)
    assert {f"{mu}-{edges}" for mu in range(2, 10) for edges in (1, 8)} <= {
        t.get_text() for t in figure.texts
    }
    assert len({axes.get_position().y0 for axes in figure.axes}) == 8


def test_the_mean_of_the_scaling_plot_is_geometric():
    runs = [record("cuda-4-8", 1, dataset=name) for name in "abcd"]
    runs += [
        record("cuda-4-8", 1 / gain, dataset=name, gpus=2)
        for name, gain in zip("abcd", (1, 1, 2, 8), strict=True)
    ]
    assert drawn("gpu_scaling", runs).axes[0].lines[0].get_ydata() == pytest.approx([1, 2])


def test_time_per_edge_joins_only_the_graphs_of_one_family_and_time_follows_eps():
    notes = {"spec": {"generator": "uniform"}}
    runs = [record(seconds=n, dataset=f"u/n{n}", edges=n * n * 10**6, graph_notes=notes) for n in (2, 1)]
    family, alone = drawn("size", [*runs, record(edges=10**9)]).axes[0].lines
    assert [*family.get_ydata(), *alone.get_ydata()] == pytest.approx([1000, 500, 1], 1e-3)
    (line,) = drawn("eps", [record(seconds=2, eps="0.5"), record(), record(mu=2)]).axes[0].lines
    assert line.get_xydata().ravel() == pytest.approx([0.2, 1, 0.5, 2], 1e-3)


def test_users_variants_differ_from_ours_and_from_each_other():
    styles = variant_styles(["cpu-pivot", "cpu-merge", "a", "b", "c"]).values()
    assert len({style["color"] for style in styles}) == len({style["marker"] for style in styles}) == 5


def test_bars_are_as_long_as_the_medians_and_shares():
    runs = [record("cuda-4-8", 3), record("cuda-4-8", 0.75, order="rev_deg")]
    widths = {
        name: [bar.get_width() for bar in drawn(name, runs).axes[0].patches]
        for name in ("variants", "phases", "rev_deg")
    }
    assert widths["variants"] == pytest.approx([3, 0.75], 1e-3)
    assert widths["phases"] == pytest.approx([60, 10, 10, 20])
    assert widths["rev_deg"] == pytest.approx([2])  # doublings


def test_the_scaling_plot_shows_speed_up_and_imbalance():
    runs = [
        record("cuda-4-8", 10, details={"busy_s": [1]}),
        record("cuda-4-8", 8, gpus=2, details={"busy_s": [3, 1]}),
    ]
    heights = [y for axes in drawn("gpu_scaling", runs).axes for y in axes.lines[0].get_ydata()]
    assert heights == pytest.approx([1, 1.25, 1, 1.5], 1e-3)


@pytest.mark.parametrize("name", PLOT_NAMES)
def test_emulated_runs_are_never_plotted(name):
    runs = like_published(["snap_orkut"], gpus=(1, 2))
    for run in runs:
        run.status = "emulated"
    assert drawn(name, runs) is None


def test_variants_that_share_a_panel_differ_in_colour_and_in_marker():
    for on_gpu in (True, False):
        styles = variant_styles(variant for variant in VARIANTS if is_cuda(variant) == on_gpu).values()
        assert len({style["color"] for style in styles}) == len({s["marker"] for s in styles}) == len(styles)
