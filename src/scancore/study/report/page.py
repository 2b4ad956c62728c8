"""report.html: one page with everything inside it, and no script. findings.txt repeats its findings."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT, TRIANGLES
from scancore.study.bench.record import EMULATED, WRONG, Record
from scancore.study.report.agreement import Agreement, compare, faults
from scancore.study.report.findings import findings, plain_lines
from scancore.study.report.grouping import Section, graph_key, grouped, known, sections, setting_name
from scancore.study.report.plots import PLOTS, panels_of
from scancore.study.report.plots.sheet import render
from scancore.study.report.statistics import RULE
from scancore.study.report.tables import documents
from scancore.study.report.tables.markup import Table, whole_number
from scancore.study.report.wording import counted, listed, one_line
from scancore.support.files import write_text

_MOST_LINES = 30  # of findings.txt, which ends a run on the terminal
_TASKS = {
    TRIANGLES: "counting triangles",
    COUNT: "counting common neighbours",
    CORE_CHECKING: "core checking",
    CLUSTER: "clustering",
}


def write_page(records: Sequence[Record], path: Path) -> None:
    study, agreements = sections(records), compare(records)
    agreement = agreement_sentence(agreements, records)
    images = {
        name: base64.b64encode(render(panels, PLOTS[name].title, "svg")).decode()
        for name, panels in panels_of(records).items()
        if panels
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("scancore.study.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        tasks=listed(_TASKS.get(section.task, section.task) for section in study),
        summary=summary(study),
        findings=[(section.title, findings(section)) for section in study],
        noise_rule=RULE,
        agreement=agreement,
        faults=faults(records),
        warnings=dict.fromkeys(warning for one in agreements for warning in one.warnings),
        agreement_table=agreement_table(agreements),
        documents={name: document for name, document in documents(study).items() if document.chapters},
        plots=PLOTS,
        images=images,
        machines=machine_table(study),
    )
    write_text(path, page)
    lines = [agreement, *plain_lines(study)]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = ["The report has more findings."]
    write_text(path.with_name("findings.txt"), "".join(f"{one_line(line)}\n" for line in lines))


def summary(study: list[Section]) -> str:
    datasets = [dataset for section in study for dataset in section.timed_datasets]
    return (
        f"{counted(sum(len(dataset.timed) for dataset in datasets), 'timed cell')} on "
        f"{counted(len({dataset.name for dataset in datasets}), 'dataset')}, from "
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
        runs = agreement.records
        outcome = "DISAGREE" if agreement.faults else "agree" if len(runs) > 1 else "one run"
        emulated = sum(record.status == EMULATED for record in runs)
        numbers = (
            len(runs),
            emulated,
            known(runs, "triangles"),
            agreement.known_triangles,
            known(runs, "cores"),
        )
        rows.append([runs[0].dataset, setting_name(runs[0]), outcome, *map(whole_number, numbers)])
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
        names = dict.fromkeys(name for record in records for name in record.versions)
        software = ", ".join(
            name + " " + listed(r.versions[name] for r in records if name in r.versions) for name in names
        )
        days = sorted(record.created[:10] for record in records if record.created)
        cores = max(record.hardware.get("cores", 0) for record in records)
        gpus = max(len(record.hardware.get("gpus") or []) for record in records)
        period = " to ".join(dict.fromkeys(days[:1] + days[-1:]))
        rows.append([machine, software, period, whole_number(cores or None), str(gpus)])
    return Table("Machines", ["Machine", "Versions", "Measured", "Cores", "GPUs used"], rows, text_columns=3)
