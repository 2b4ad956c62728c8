"""report.html: one page with everything inside it, and no script. findings.txt repeats its findings."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from scancore.bench.record import Record
from scancore.report import inventory, noise
from scancore.report.agreement import compare, faults
from scancore.report.findings import findings, plain_lines
from scancore.report.plots import PLOTS, render
from scancore.report.study import Section, sections
from scancore.report.tables import documents
from scancore.report.wording import one_line
from scancore.support.files import atomic_output

_MOST_LINES = 30  # of findings.txt, which ends a run on the terminal


def write_page(records: Sequence[Record], path: str | Path) -> None:
    study, agreements = sections(records), compare(records)
    agreement = inventory.agreement_sentence(agreements, records)
    images = {
        name: base64.b64encode(svg).decode()
        for name, plot in PLOTS.items()
        if (svg := render(plot, study, "svg"))
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("scancore.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        summary=inventory.summary(study),
        findings=[(section.title, findings(section)) for section in study],
        noise_rule=noise.RULE,
        agreement=agreement,
        faults=faults(records),
        warnings=list(dict.fromkeys(warning for one in agreements for warning in one.warnings)),
        agreement_table=inventory.agreement_table(agreements),
        documents={name: document for name, document in documents(study).items() if document.chapters},
        plots=PLOTS,
        images=images,
        graphs=inventory.graph_table(study),
        machines=inventory.machine_table(study),
    )
    with atomic_output(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
    with atomic_output(Path(path).with_name("findings.txt")) as scratch:
        scratch.write_text(_plain_findings(study, agreement), encoding="utf-8")


def _plain_findings(study: list[Section], agreement: str) -> str:
    lines = [agreement, *plain_lines(study)]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = ["The report has more findings."]
    return "".join(f"{one_line(line)}\n" for line in lines)
