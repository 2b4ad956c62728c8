"""The plots, under their fixed names. One without data says what it would need."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scancore.study.bench.record import Record
from scancore.study.report.figures import PLAIN, Figures
from scancore.study.report.grouping import Section, sections
from scancore.study.report.parameters import without_the_slowest
from scancore.study.report.plots import bars, curves, overview, scaling
from scancore.study.report.plots.sheet import Panel, write_plot
from scancore.study.report.statistics import APART_NOTE
from scancore.study.report.tables.markup import markdown_text
from scancore.support.files import write_text


class Plot(NamedTuple):
    panels: Callable[[Section], Iterable[Panel]]
    title: str
    caption: str
    lacking: str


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
        partial(scaling.panels, ["gpus"]),
        "Scaling over GPUs",
        "Imbalance is the busiest GPU's time over the mean. A mean of speed-ups over datasets is geometric.",
        "It needs times on several GPU counts. List more under gpus.",
    ),
    "cpu_scaling": Plot(
        partial(scaling.panels, ["threads", "ranks"]),
        "Scaling over threads and MPI ranks",
        "Speed-up over the smallest count that was run. Whiskers show its 95% interval.",
        "Only one thread count and one rank count were timed. List more under threads or ranks.",
    ),
    "published": Plot(
        curves.against_published,
        "Our times against the published ones",
        "A point for each dataset and variant. Below the line is faster here, on another machine. "
        "A variant that the study lacks (hollow) is set against its fastest.",
        "No published dataset was timed at the published eps and mu.",
    ),
}


def panels_of(records: Sequence[Record]) -> dict[str, list[Panel]]:
    """Of each plot. Only that of the parameters has room for all their combinations."""
    whole, quickest = sections(records), sections(without_the_slowest(records))
    return {
        name: [
            panel for section in (whole if name == "params" else quickest) for panel in plot.panels(section)
        ]
        for name, plot in PLOTS.items()
    }


def write_plots(records: Sequence[Record], folder: Path, figures: Figures = PLAIN) -> None:
    """Also captions.md, which has the titles that the PDF files leave to a paper."""
    study = sections(shown := figures.shown(records))
    blocks = [
        "# Plots",
        *(f"Measured on {markdown_text(name)}." for name in dict.fromkeys(s.machine for s in study)),
    ]
    if any(len(section.timed_datasets) > 1 for section in study):
        blocks.append("A plot has panels for as many datasets as fit a page. The key figures chooses them.")
    if any(own.mark(record) for section in study for own in section.datasets for record in own.timed):
        blocks.append(APART_NOTE)
    for name, panels in panels_of(shown).items():
        _, title, caption, lacking = PLOTS[name]
        write_plot(panels, title, lacking, folder / name, figures)
        blocks.append(f"- `{name}`: {title}. " + (caption if panels else f"Nothing to show. {lacking}"))
    write_text(folder / "captions.md", "\n\n".join(blocks) + "\n")
