"""The plots, under their fixed names. One without data says what it would need."""

import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from scancore.study.bench.record import Record
from scancore.study.report import PLOT_FORMATS, PLOT_NAMES
from scancore.study.report.figures import Figures
from scancore.study.report.grouping import APART_NOTE, Section, sections
from scancore.study.report.parameters import without_the_slowest
from scancore.study.report.plots import bars, curves, overview, scatter
from scancore.study.report.plots.style import TALLEST, WIDTHS, Page, Plot, nothing_to_show, styled
from scancore.study.report.tables.markup import markdown_text
from scancore.support.files import write_bytes, write_text

PLOTS = {
    "overview": Plot(
        overview.overview,
        "The study at a glance",
        "Seconds of each variant in its better vertex order, shaded against the fastest of its row.",
        "No cell has a measured time.",
    ),
    "variants": Plot(
        bars.variants,
        "Time by variant",
        "Whiskers span the rounds. Each panel has its own scale.",
        "No cell has a measured time.",
    ),
    "size": Plot(
        curves.against_size,
        "Time per edge against size",
        "Whiskers span the rounds. Lines join the graphs that one generator entry lists.",
        "It needs times on two graphs of different sizes.",
    ),
    "eps": Plot(
        curves.against_eps,
        "Time against eps",
        "Whiskers span the rounds. Each panel has its own scale.",
        "Only one eps was timed. List more under eps.",
    ),
    "params": Plot(
        curves.against_params,
        "Time against each parameter",
        "Whiskers span the rounds. The table of parameters says which differences count.",
        "No entry with params has a time.",
    ),
    "phases": Plot(
        bars.phases,
        "Where the time goes",
        "Each phase's share of core checking. A kernel that mirrors or checks cores as it counts "
        "shows no phase for it.",
        "No cell has a measured time for core checking.",
    ),
    "rev_deg": Plot(
        bars.rev_deg,
        "The effect of descending-degree order",
        "Time in the original order over time in rev_deg; whiskers show the 95% interval. "
        "Reordering itself is not timed.",
        "No variant was timed in both orders. Set orders: [original, rev_deg].",
    ),
    "gpu_scaling": Plot(
        curves.gpu_scaling,
        "Scaling over GPUs",
        "Imbalance is the busiest GPU's time over the mean. A mean of speed-ups over datasets is geometric.",
        "It needs times on several GPU counts. List more under gpus.",
    ),
    "cpu_scaling": Plot(
        curves.cpu_scaling,
        "Scaling over threads and MPI ranks",
        "Speed-up over the smallest count that was run. Whiskers show its 95% interval.",
        "Only one thread count and one rank count were timed. List more under threads or ranks.",
    ),
    "published": Plot(
        scatter.against_published,
        "Our times against the published ones",
        "A point for each dataset and variant. Below the line is faster here, on another machine. "
        "A variant that the study lacks (hollow) is set against its fastest.",
        "No published dataset was timed at the published eps and mu.",
    ),
}

_WITHOUT_DATES = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def write_plots(records: Sequence[Record], folder: str | Path, figures: Figures | None = None) -> None:
    """Also captions.md, which has the titles that the PDF files leave to a paper."""
    figures = figures or Figures()
    study, folder = sections(figures.shown(records)), Path(folder)
    blocks = [
        "# Plots",
        *(f"Measured on {markdown_text(name)}." for name in dict.fromkeys(s.machine for s in study)),
    ]
    if any(section.timed_datasets > 1 for section in study):
        blocks.append("A plot has panels for as many datasets as fit a page. The key figures chooses them.")
    if any(own.mark(record) for section in study for own in section.datasets for record in own.timed):
        blocks.append(APART_NOTE)
    for name in PLOT_NAMES:
        plot = PLOTS[name]
        drawn = [_save(plot, study, folder / f"{name}.{suffix}", figures) for suffix in PLOT_FORMATS]
        blocks.append(
            f"- `{name}`: {plot.title}. {plot.caption if all(drawn) else f'Nothing to show. {plot.lacking}'}"
        )
    write_text(folder / "captions.md", "\n\n".join(blocks) + "\n")


def render(plot: Plot, study: list[Section], suffix: str, figures: Figures | None = None) -> bytes | None:
    """None if the study has no data for the plot. A PDF has no title: it goes under a paper's caption."""
    if plot is not PLOTS["params"]:
        study = sections(without_the_slowest([record for section in study for record in section.records]))
    with styled():
        figure = fitted(plot, study, "" if suffix == "pdf" else plot.title, figures or Figures())
        return image_of(figure, suffix) if figure else None


def fitted(plot: Plot, study: list[Section], title: str, figures: Figures) -> Figure | None:
    """With panels for as many datasets as fit a page."""
    for most in (6, 4, 3, 2, 1):
        figure = plot.draw(study, Page(title, WIDTHS[figures.width], most, bool(figures.datasets)))
        if not figure or figure.get_figheight() <= TALLEST:
            break
    return figure


def image_of(figure: Figure, suffix: str) -> bytes:
    figure.savefig(buffer := io.BytesIO(), format=suffix, metadata=_WITHOUT_DATES[suffix])
    return buffer.getvalue()


def _save(plot: Plot, study: list[Section], path: Path, figures: Figures) -> bool:
    """Whether there was data for it."""
    image = render(plot, study, path.suffix[1:], figures)
    with styled():
        write_bytes(path, image or image_of(nothing_to_show(plot.title, plot.lacking), path.suffix[1:]))
    return image is not None
