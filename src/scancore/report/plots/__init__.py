"""The plots, under the fixed names of `report.names`. One without data says what it lacks."""

import io
from collections.abc import Sequence
from pathlib import Path

from scancore.bench.record import Record
from scancore.report.names import PLOT_FORMATS, PLOT_NAMES
from scancore.report.plots import bars, curves, overview, published
from scancore.report.plots.sheet import placeholder
from scancore.report.plots.style import Plot, styled
from scancore.report.study import Section, sections
from scancore.support.files import atomic_output

PLOTS = {
    "overview": Plot(
        overview.overview,
        "Core checking at a glance",
        "Median seconds of each variant in its better vertex order, shaded against the fastest of its row.",
        "No cell has a measured time.",
    ),
    "variants": Plot(
        bars.variants,
        "Core-checking time by variant",
        "Medians; whiskers span the repeats. Each panel has its own scale.",
        "No cell has a measured time.",
    ),
    "phases": Plot(
        bars.phases,
        "Where the time goes",
        "Each phase's share of core checking. A kernel that mirrors or checks cores as it counts "
        "shows no phase for it.",
        "No cell has a measured time.",
    ),
    "rev_deg": Plot(
        bars.rev_deg,
        "The effect of descending-degree order",
        "Time in the original order over time in rev_deg. Reordering itself is not timed.",
        "No variant was timed in both orders. Set orders: [original, rev_deg].",
    ),
    "gpu_scaling": Plot(
        curves.gpu_scaling,
        "Scaling over GPUs",
        "Imbalance is the busiest GPU's time over the mean. Shaded panels are projections "
        "from task times on one card, not measurements.",
        "It needs times on several GPUs, or task times on one. Emulated runs give neither.",
    ),
    "cpu_scaling": Plot(
        curves.cpu_scaling,
        "Scaling over threads and MPI ranks",
        "Speed-up over the smallest count that was run.",
        "Only one thread count and one rank count were timed. List more under threads or ranks.",
    ),
    "published": Plot(
        published.against_published,
        "Our times against the published ones",
        "A point for each dataset and variant. Below the line is faster here, on another machine. "
        "A variant that the study lacks (hollow) is set against its fastest.",
        "No published dataset was timed at the published eps and mu.",
    ),
}

_WITHOUT_DATES = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def write_plots(records: Sequence[Record], folder: str | Path) -> None:
    study = sections(records)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in PLOT_NAMES:
        images = render(PLOTS[name], study, PLOT_FORMATS) or _lacking(PLOTS[name])
        for suffix, image in zip(PLOT_FORMATS, images, strict=True):
            with atomic_output(Path(folder) / f"{name}.{suffix}") as scratch:
                scratch.write_bytes(image)


def render(plot: Plot, study: list[Section], formats: Sequence[str]) -> list[bytes]:
    """The plot in each format, or nothing if the study has no data for it."""
    with styled():
        if (figure := plot.draw(study, plot.title)) is None:
            return []
        images = []
        for suffix in formats:
            figure.savefig(buffer := io.BytesIO(), format=suffix, metadata=_WITHOUT_DATES[suffix])
            images.append(buffer.getvalue())
        return images


def _lacking(plot: Plot) -> list[bytes]:
    return render(plot._replace(draw=lambda _, title: placeholder(title, plot.lacking)), [], PLOT_FORMATS)
