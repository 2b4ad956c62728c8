"""report.html: one page with everything inside it, and no script. findings.txt repeats its findings."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from scancore.study.bench.record import EMULATED, WRONG, Record
from scancore.study.report import statistics
from scancore.study.report.agreement import Agreement, compare, faults
from scancore.study.report.figures import Figures
from scancore.study.report.findings import findings, plain_lines
from scancore.study.report.grouping import Section, graph_key, grouped, sections, setting_name
from scancore.study.report.plots import PLOTS, render
from scancore.study.report.tables import documents
from scancore.study.report.tables.markup import Table
from scancore.study.report.wording import counted, listed, one_line
from scancore.support.files import write_text

_MOST_LINES = 30  # of findings.txt, which ends a run on the terminal


def write_page(records: Sequence[Record], path: str | Path, _: Figures | None = None) -> None:
    study, agreements = sections(records), compare(records)
    agreement = agreement_sentence(agreements, records)
    images = {
        name: base64.b64encode(svg).decode()
        for name, plot in PLOTS.items()
        if (svg := render(plot, study, "svg"))
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("scancore.study.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        summary=summary(study),
        findings=[(section.title, findings(section, study)) for section in study],
        noise_rule=statistics.RULE,
        agreement=agreement,
        faults=faults(records),
        warnings=list(dict.fromkeys(warning for one in agreements for warning in one.warnings)),
        agreement_table=agreement_table(agreements),
        documents={name: document for name, document in documents(study).items() if document.chapters},
        plots=PLOTS,
        images=images,
        machines=machine_table(study),
    )
    write_text(path, page)
    write_text(Path(path).with_name("findings.txt"), _plain_findings(study, agreement))


def _plain_findings(study: list[Section], agreement: str) -> str:
    lines = [agreement, *plain_lines(study)]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = ["The report has more findings."]
    return "".join(f"{one_line(line)}\n" for line in lines)


def summary(study: list[Section]) -> str:
    datasets = [dataset for section in study for dataset in section.datasets]
    return (
        f"{counted(sum(len(dataset.timed) for dataset in datasets), 'timed cell')} on "
        f"{counted(len({dataset.name for dataset in datasets if dataset.timed}), 'dataset')}, from "
        f"{counted(len({section.machine for section in study}), 'machine')}."
    )


def agreement_sentence(agreements: list[Agreement], records: Sequence[Record]) -> str:
    if wrong := [record.variant for record in records if record.status == WRONG]:
        return f"A wrong answer came from {listed(wrong)}. Such a cell has no time."
    if faulty := [agreement for agreement in agreements if agreement.faults]:
        names = listed(agreement.records[0].dataset for agreement in faulty)
        return f"The answers disagree on {names}. Trust none of these times."
    text = "No graph has two answers in these records, so there was nothing to compare."
    if compared := [agreement for agreement in agreements if len(agreement.records) > 1]:
        runs = sum(len(agreement.records) for agreement in compared)
        graphs = len({graph_key(agreement.records[0]) for agreement in compared})
        text = f"All answers agree: {counted(runs, 'run')} on {counted(graphs, 'graph')} were compared."
    checked = {record.variant for agreement in agreements for record in agreement.records}
    unchecked = [record.variant for record in records if record.variant not in checked]
    return text + (f" No answer could be checked for {listed(unchecked)}." if unchecked else "")


def agreement_table(agreements: list[Agreement]) -> Table:
    rows = []
    for agreement in agreements:
        first, runs = agreement.records[0], len(agreement.records)
        outcome = "DISAGREE" if agreement.faults else "agree" if runs > 1 else "one run"
        emulated = sum(record.status == EMULATED for record in agreement.records)
        numbers = (
            runs,
            emulated,
            agreement.answer("triangles"),
            agreement.known_triangles,
            agreement.answer("cores"),
        )
        rows.append([first.dataset, setting_name(first), outcome, *map(_number, numbers)])
    headings = [
        "Dataset",
        "Setting",
        "Outcome",
        "Runs",
        "Of them emulated",
        "Triangles",
        "Known triangles",
        "Cores",
    ]
    return Table("Answers", headings, rows, text_columns=3)


def machine_table(study: list[Section]) -> Table:
    rows = []
    for machine, own in grouped(study, lambda section: section.machine).items():
        records = [record for section in own for record in section.records]
        versions = grouped(
            (pair for record in records for pair in record.versions.items()), lambda pair: pair[0]
        )
        software = ", ".join(
            f"{name} {listed(version for _, version in pairs)}" for name, pairs in versions.items()
        )
        days = sorted(record.created[:10] for record in records if record.created)
        cores = max(record.hardware.get("cores", 0) for record in records)
        gpus = max(len(record.hardware.get("gpus") or []) for record in records)
        period = " to ".join(dict.fromkeys(days[:1] + days[-1:]))
        rows.append([machine, software, period, _number(cores or None), str(gpus)])
    return Table("Machines", ["Machine", "Versions", "Measured", "Cores", "GPUs used"], rows, text_columns=3)


def _number(value: int | None) -> str:
    return "" if value is None else f"{value:,}"
