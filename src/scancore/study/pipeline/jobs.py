"""What each rule's job does. A study has thousands of jobs, so each imports only what it needs."""

import hashlib
import json
import logging
import os
import statistics
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import scancore
from scancore.kernel.variant import Variant
from scancore.study.bench.record import Record
from scancore.study.pipeline import builds, measuring
from scancore.study.pipeline.cells import FAULTS
from scancore.support.addresses import public, without_secrets
from scancore.support.errors import ScancoreError

ADDRESSES = "SCANCORE_ADDRESS_"


class Files(NamedTuple):
    inputs: list[str]
    outputs: list[str]

    @property
    def input(self) -> Path:
        return Path(self.inputs[0])

    @property
    def output(self) -> Path:
        return Path(self.outputs[0])


def address_variable(output: str) -> str:
    """The environment variable with a download's whole address, where that may hold a secret."""
    return ADDRESSES + hashlib.sha256(output.encode()).hexdigest()[:16]


def download(files: Files, _: int, url: str, sha256: str | None) -> None:
    from scancore.study.datasets.download import download

    found = download(os.environ.get(address_variable(files.outputs[0]), url), files.output, sha256)
    print(f"{public(url)} has the SHA-256 checksum {found}")


def prepare(files: Files, threads: int, entry: dict[str, Any], file: str) -> None:
    """Convert or generate, and report what the reader dropped or the generator achieved."""
    from scancore.graph import store
    from scancore.study.datasets.prepare import prepare

    prepare(entry, [file], files.output, threads)
    graph = store.load(files.output, threads)
    notes = "".join(f", {key} {value}" for key, value in graph.notes.items() if value and key != "spec")
    print(f"{files.output}: {graph.vertices:,} vertices, {graph.edges:,} edges{notes}")


def reorder(files: Files, threads: int, order: str) -> None:
    from scancore.graph import store
    from scancore.graph.reorder import reorder

    graph = store.load(files.input, threads)
    store.save(reorder(graph, order, threads, spill_folder=files.output.parent), files.output)


def answer(files: Files, threads: int, cell: dict[str, str], limits: dict[str, Any]) -> None:
    _keep(files, measuring.answer(cell, files.inputs, files.outputs[0], threads, measuring.Limits(**limits)))


def build(files: Files, _: int, variants: list[dict[str, Any]]) -> None:
    if failure := builds.build(list(map(Variant.from_json, variants)), files.output):
        logging.getLogger(__name__).warning(f"{variants[0]['name']} is not timed: {without_secrets(failure)}")


def measure(files: Files, threads: int, limits: dict[str, Any], **description: Any) -> None:
    within = measuring.Limits(**limits)
    _keep(files, measuring.measure(description, files.inputs, files.outputs[0], threads, within))


def emulate(files: Files, _: int, **description: Any) -> None:
    _keep(files, measuring.emulate(description, files.inputs, files.outputs[0]))


def timings(files: Files, _: int, plan: dict[str, Any], others: list[str]) -> None:
    """Merge the rounds, and list and tabulate all records. A wrong answer fails the run only at its end."""
    from scancore.study.pipeline import merging
    from scancore.study.report.agreement import faults
    from scancore.study.report.sources import joined, write_listing
    from scancore.study.report.timings import write_csvs

    own = merging.own_records(plan)
    Path(FAULTS).write_text("".join(f"{fault}\n" for fault in faults(own)), "utf-8")
    records = joined([*own, *merging.from_version_1(own)], map(Path, others))
    write_csvs(records, files.output.parent)
    write_listing(records, Path(files.outputs[-1]))
    tally = ", ".join(f"{count} {status}" for status, count in Counter(r.status for r in records).items())
    print(f"Cells: {tally}.")


def agreement(files: Files, _: int) -> None:
    require_agreement()
    files.output.write_text("No answer is wrong.\n")


def require_agreement() -> None:
    if faults := Path(FAULTS).read_text("utf-8").splitlines():
        raise ScancoreError(f"{'; '.join(faults)}\nThe others' times are in results/.")


def tables(files: Files, _: int) -> None:
    from scancore.study.report.tables import write_tables

    write_tables(_listed(files), files.output.parent)


def plots(files: Files, _: int) -> None:
    from scancore.study.report.plots import write_plots

    write_plots(_listed(files), files.output.parent)


def page(files: Files, _: int) -> None:
    from scancore.study.report.page import write_page

    write_page(_listed(files), files.output)


def bundle(files: Files, _: int, **contents: Any) -> None:
    from scancore.study.pipeline.bundle import write_bundle

    write_bundle(_listed(files), files.output, **contents)


def cluster(files: Files, threads: int, eps: str, mu: int) -> None:
    found = scancore.cluster(files.input, eps, mu, threads=threads)
    found.write(files.output)
    print(found, found.advice or "")


def sweep(files: Files, threads: int, eps: list[str], mu: list[int]) -> None:
    found = scancore.sweep(files.input, eps, mu, threads=threads)
    found.write(files.output)
    found.plot(files.outputs[1])
    print(f"Suggested: {found.suggested}")


def score_labelled(
    files: Files, threads: int, dataset: str, labels: str, entry: dict[str, Any], file: str
) -> None:
    """From the source, since the study's stores have no weights."""
    from scancore.study.datasets.prepare import graph_of
    from scancore.study.quality import known_groups, write_scores

    graph = graph_of(entry, [file], threads, keep_weights=True)
    write_scores("labelled", dataset, graph, known_groups(graph, Path(labels)), files.output, threads)


def score_lfr(files: Files, threads: int, n: int, k: int, mixing: float, seed: int) -> None:
    from scancore.graph.generators.lfr import planted
    from scancore.study.quality import write_scores

    write_scores("lfr", f"LFR, mixing {mixing:g}", *planted(n, k, mixing, seed), files.output, threads)


def quality(files: Files, _: int, scores: list[str]) -> None:
    from scancore.study.quality import write_summary

    write_summary([json.loads(Path(path).read_bytes()) for path in scores], files.output.parent)


def network(files: Files, threads: int, part: str, most_ranks: int | None = None) -> None:
    from scancore.graph import store
    from scancore.study.network import alltoall, list_exchange, reordering, tools
    from scancore.study.network.findings import MOST_MODELLED, Findings

    stem, most_ranks = files.output.with_suffix(""), most_ranks or MOST_MODELLED
    on_no_graph = {
        "link_load": alltoall.link_load,
        "simulated_alltoall": alltoall.simulated_alltoall,
        "simulated_lists": list_exchange.simulated_lists,
        "hop_bytes": reordering.hop_byte_counts,
        "simulated_reordering": reordering.simulated_reordering,
    }
    if part in tools.SIMULATED_PARTS and not tools.simgrid_python():
        findings = Findings("Simulated times", [tools.NO_SIMGRID])
    elif part in on_no_graph:
        findings = on_no_graph[part](most_ranks)
    else:
        findings = alltoall.graph_traffic(store.load(files.input, threads), stem.name, threads, most_ranks)
    findings.write(stem)
    for missing in {tools.NO_SIMGRID, tools.NO_SCOTCH}.intersection(findings.notes):
        logging.getLogger(__name__).warning(missing)


def _keep(files: Files, record: Record) -> None:
    record.write(files.output)
    outcome = ": ".join(filter(None, (record.status, record.message)))
    if record.samples:
        outcome = f"{statistics.median(record.samples['core_checking_s']):.3g} s"
    print(f"{record.variant} on {record.dataset} ({record.order}): {outcome}")


def _listed(files: Files) -> list[Record]:
    from scancore.study.report.sources import read_listing

    return read_listing(files.input)
