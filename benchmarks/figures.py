"""The tables of docs/performance.md, derived from the committed records. This times nothing.

python benchmarks/figures.py
"""

from pathlib import Path

from scancore.study.bench.record import Record
from scancore.study.datasets.catalogue import published_timings
from scancore.study.report.baselines import choose_baselines
from scancore.study.report.grouping import grouped, sections, setting_name, timing, total
from scancore.study.report.means import Mean
from scancore.study.report.means import means as means_of
from scancore.study.report.sources import read_results
from scancore.study.report.statistics import SpeedUp, mean_speed_up, speed_up
from scancore.study.report.wording import figure

STUDY = Path(__file__).parents[1] / "results/measured/cpu-study"
COUNTERS = ("acctricnt-bitmap", "jaccard-ml")
TOTALLERS = ("gktc", "gap")
SMALL, SCALE = STUDY.with_name("cpu-small"), STUDY.with_name("cpu-scale")
TRIANGLES = STUDY.with_name("cpu-triangles")
GENERATED = STUDY.with_name("cpu-lfr"), STUDY.with_name("cpu-billion")
BASELINES = ("acctricnt-bitmap", "ppscan-avx2")  # the quickest of the other programs at each task

Cells = dict[str, Record]  # by variant


def races(task: str, study: Path = STUDY) -> dict[tuple[str, str], Cells]:
    """By dataset and eps, the smallest graph first."""
    timed = [record for record in read_results(study) if record.task == task and timing(record)]
    found = grouped(sorted(timed, key=lambda record: record.edges), lambda r: (r.dataset, r.eps))
    return {key: {record.variant: record for record in own} for key, own in found.items()}


def best(cells: Cells, variants: tuple[str, ...]) -> Record:
    return min((cells[name] for name in variants if name in cells), key=lambda record: total(record).seconds)


def reported_means() -> list[Mean]:
    """Ours, as `scancore report` gives them with the two options --baseline."""
    records = read_results(STUDY)
    choose_baselines(records, BASELINES)
    ours = {("count", "cpu-pivot"), ("cluster", "cpu-auto")}
    return [mean for mean in means_of(sections(records)) if (mean.record.task, mean.record.variant) in ours]


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(headings) - 1), *lines[1:]])


def seconds(cells: Cells, variant: str) -> str:
    return figure(total(cells[variant]).seconds) if variant in cells else "no time"


def lead(task: str, study: Path, others: tuple[str, ...]) -> SpeedUp:
    """Over whichever of the other programs is quicker on each graph."""
    every = races(task, study).values()
    return mean_speed_up((total(cells["cpu-pivot"]), total(best(cells, others))) for cells in every)


def _against_the_best(task: str, study: Path, others: tuple[str, ...]) -> str:
    rows = [
        [
            dataset,
            f"{cells['cpu-pivot'].edges:,}",
            *(seconds(cells, variant) for variant in ("cpu-pivot", *others)),
            str(speed_up(total(cells["cpu-pivot"]), total(best(cells, others)))),
        ]
        for (dataset, _), cells in races(task, study).items()
    ]
    rows.append(["Geometric mean", "", "", "", "", str(lead(task, study, others))])
    return table(["Graph", "Edges", "cpu-pivot", *others, "Against the best"], rows)


def counting() -> str:
    return _against_the_best("count", STUDY, COUNTERS)


def triangles() -> str:
    return _against_the_best("triangles", TRIANGLES, TOTALLERS)


def clustering() -> str:
    found = races("cluster")
    settings = sorted({eps for _, eps in found})

    def cell(cells: Cells) -> str:
        gain = speed_up(total(cells["cpu-auto"]), total(cells["ppscan-avx2"]))
        star = "" if cells["cpu-auto"].cores else r" \*"
        return f"{seconds(cells, 'cpu-auto')} s, {gain}{star}"

    datasets = dict.fromkeys(dataset for dataset, _ in found)
    rows = [[dataset, *(cell(found[dataset, eps]) for eps in settings)] for dataset in datasets]
    return table(["Graph", *(f"eps {eps}" for eps in settings)], rows)


def means() -> str:
    rows = [
        [
            setting_name(mean.record),
            mean.matches[0].baseline,
            str(mean.speed_up),
            f"{kept.speed_up}, on {kept.datasets}" if (kept := mean.with_cores) else "",
        ]
        for mean in reported_means()
    ]
    return table(["Task", "Against", "All 11 graphs", "The graphs that have cores"], rows)


def small() -> str:
    def cells_of(cells: Cells, ours: str, others: tuple[str, ...]) -> list[str]:
        return [
            figure(1000 * total(cells[ours]).seconds),
            str(speed_up(total(cells[ours]), total(best(cells, others)))),
        ]

    clusters = {dataset: cells for (dataset, _), cells in races("cluster", SMALL).items()}
    rows = [
        [
            dataset,
            f"{cells['cpu-pivot'].edges:,}",
            *cells_of(cells, "cpu-pivot", COUNTERS),
            *cells_of(clusters[dataset], "cpu-auto", ("ppscan-avx2",)),
        ]
        for (dataset, _), cells in races("count", SMALL).items()
    ]
    return table(
        ["Graph", "Edges", "Counting (ms)", "Against the best", "Clustering (ms)", "Against ppSCAN"], rows
    )


def scale() -> str:
    rows = []
    for (dataset, _), cells in sorted(races("count", SCALE).items()):
        ours = cells["cpu-pivot"]
        rows.append([dataset, f"{ours.edges:,}", f"{total(ours).seconds * 1e9 / ours.edges:.0f}"])
    return table(["Graph", "Edges", "Nanoseconds for an edge"], rows)


def beside_the_published(study: Path) -> list[tuple[Cells, float]]:
    """For each dataset and order, our cells and the seconds of the quickest published variant."""
    published = grouped(published_timings().items(), lambda item: item[0][:2])
    ours = grouped(read_results(study), lambda record: (record.dataset, record.order))
    return [
        (
            {record.variant: record for record in own},
            min(times["core_checking_s"] for _, times in published[key]),
        )
        for key, own in sorted(ours.items())
    ]


def generated() -> str:
    rows = []
    for study in GENERATED:
        for cells, published in beside_the_published(study):
            ours = cells["cpu-pivot"]
            rows.append(
                [
                    ours.dataset.removeprefix("lfr_graphs/"),
                    ours.order,
                    figure(published),
                    seconds(cells, "cpu-pivot"),
                    f"{total(ours).seconds / published:.1f}",
                    f"{ours.peak_memory_bytes / 1e9:.1f}",
                    seconds(cells, "cpu-bitmap") if "cpu-bitmap" in cells else "",
                ]
            )
    return table(
        ["Dataset", "Order", "TITAN Xp", "cpu-pivot", "Ours over theirs", "Our GB", "cpu-bitmap"], rows
    )


PARTS = (means, counting, clustering, triangles, generated, small, scale)

if __name__ == "__main__":
    print("\n\n".join(part() for part in PARTS))
