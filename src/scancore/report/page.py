"""report.html: one page with everything inside it, and no script."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from scancore.bench.record import Record
from scancore.report import inventory, noise
from scancore.report.agreement import compare
from scancore.report.findings import findings
from scancore.report.plots import PLOTS, render
from scancore.report.study import sections
from scancore.report.tables import documents
from scancore.support.files import atomic_output


def write_page(records: Sequence[Record], path: str | Path) -> None:
    study, agreements = sections(records), compare(records)
    images = {
        name: base64.b64encode(svg).decode()
        for name, plot in PLOTS.items()
        for svg in render(plot, study, ["svg"])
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
        agreement=inventory.agreement_sentence(agreements),
        faults=[fault for agreement in agreements for fault in agreement.faults],
        warnings=[warning for agreement in agreements for warning in agreement.warnings],
        agreement_table=inventory.agreement_table(agreements),
        documents={name: document for name, document in documents(study).items() if document.chapters},
        plots=PLOTS,
        images=images,
        graphs=inventory.graph_table(study),
        machines=inventory.machine_table(study),
    )
    with atomic_output(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
