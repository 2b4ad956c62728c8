"""report.html: one page with everything inside it, and no script."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from scancore.bench.record import Record
from scancore.report import inventory, noise, tables
from scancore.report.agreement import compare
from scancore.report.findings import findings
from scancore.report.plots import PLOTS, render
from scancore.report.study import sections
from scancore.support.files import atomic_output


def write_page(records: Sequence[Record], path: str | Path) -> None:
    study, agreements = sections(records), compare(records)
    images = [(plot, render(plot, study, ["svg"])) for plot in PLOTS.values()]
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
        core_checking_preface=tables.CORE_CHECKING_PREFACE,
        core_checking=tables.core_checking_chapters(study),
        published_preface=tables.PUBLISHED_PREFACE,
        published=tables.published_chapters(study),
        plots=[(plot, base64.b64encode(image[0]).decode()) for plot, image in images if image],
        lacking=[plot for plot, image in images if not image],
        graphs=inventory.graph_table(study),
        machines=inventory.machine_table(study),
    )
    with atomic_output(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
