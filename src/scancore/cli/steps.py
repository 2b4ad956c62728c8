"""`scancore step`: what the rules of the workflow run. There are many jobs, so each imports little."""

import json
import logging
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from scancore.cli.options import ThreadsOption, with_option_groups
from scancore.study.pipeline.cells import Cell, Limits
from scancore.study.pipeline.lock import RUN
from scancore.support.progress import log_as_a_job

ADDRESSES = "SCANCORE_ADDRESS_"  # the variables that carry addresses with secrets to their downloads

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
_warn = logging.getLogger(__name__).warning

Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE")]
Stamp = Annotated[str, typer.Option(help="The digest of its settings, which the output keeps.")]
Entry = Annotated[
    Any, typer.Option(parser=json.loads, metavar="JSON", help="As under `catalogue` in a config.")
]
Source = Annotated[Path | None, typer.Option(help="The file to read, if the entry has no path or generator.")]


@app.callback()
def _begin(context: typer.Context) -> None:
    """The steps of the workflow, as `snakemake --printshellcmds` shows them."""
    log_as_a_job()
    if context.invoked_subcommand != "download":  # the others may start someone else's program
        for name in [name for name in os.environ if name.startswith(ADDRESSES)]:
            del os.environ[name]


@app.command()
def download(url: str, output: Output, sha256: str = "") -> None:
    """Fetch a file. In the address, ${NAME} stands for an environment variable."""
    from scancore.study.datasets.download import download
    from scancore.support.addresses import expanded

    if url.startswith(f"${{{ADDRESSES}"):
        url = expanded(url)
    print(f"{output} has the SHA-256 checksum {download(url, output, sha256)}")


@app.command()
def graph(
    entry: Entry, output: Output, source: Source = None, stamp: Stamp = "", threads: ThreadsOption = None
) -> None:
    """Read or generate a dataset, check its known size, and save it as a store."""
    from scancore.graph import store
    from scancore.study.datasets.prepare import graph_of
    from scancore.study.datasets.work import work_of

    made = graph_of(entry, source, threads)
    store.save(made.but(notes=made.notes | work_of(made, threads) | {"stamp": stamp}), output)
    print(f"{output}: {made.vertices:,} vertices, {made.edges:,} edges, {made.notes}")


@app.command()
def build(
    entries: Annotated[list[str], typer.Argument(help="[NAME, ENTRY], as JSON.")],
    output: Output,
    stamp: Stamp = "",
) -> None:
    """Run the build that these entries share. If it fails, only their cells are marked."""
    from scancore.study.pipeline import builds
    from scancore.study.pipeline.kernels import variants_of

    variants = [variant for entry in entries for variant in variants_of(*json.loads(entry))]
    if failure := builds.build(variants, output, stamp):
        _warn(f"{variants[0].name} is not timed: {failure}")


@app.command()
@with_option_groups
def measure(
    graph: Path,
    output: Output,
    cell: Cell,
    limits: Limits,
    entry: Annotated[
        Any, typer.Option(parser=json.loads, metavar="JSON", help="[NAME, ENTRY] of your own.")
    ] = "null",
    repeats: Annotated[int, typer.Option(help="Timed runs; 0 gives only the answer.")] = 3,
    answer: Annotated[str | None, typer.Option(help="The record with the right answer.")] = None,
    after: Annotated[str, typer.Option(help="The cell's previous round.")] = "",
    code: Annotated[str, typer.Option(help="The digest of the timed code.")] = "",
    stamp: Stamp = "",
    cores: int = 1 << 16,
    gpu_memory: Annotated[int, typer.Option(help="Bytes; 0 takes what is free.")] = 0,
    emulate: bool = False,
) -> None:
    """Measure one round of one cell in a fresh process, and write a record whatever happens."""
    from scancore.study.bench.job import Job
    from scancore.study.bench.machine import usable_cores
    from scancore.study.bench.record import ANSWERED, OK, WRONG, Record
    from scancore.study.pipeline.kernels import variant_named
    from scancore.study.pipeline.measuring import measure

    if after and (earlier := Record.read(after)).status != OK:
        return earlier.write(output)  # what hung or crashed is not tried in every round
    cores = min(cores, len(usable_cores()))  # --cores may promise more than there are
    record = cell.record(cores // limits.ranks_per_node(cell.ranks))
    record.source, record.stamp = code, stamp
    variant = variant_named(cell.variant, entry)
    job = Job(record, variant, str(graph), str(output), repeats, emulate, gpu_memory or None, answer)
    record = measure(job, cores, limits)
    record.write(output)
    outcome = f"{record.variant} on {record.dataset} ({record.order}): {record.status}"
    if record.status in ANSWERED:
        print(outcome, *record.samples.get("core_checking_s", []))
    else:
        _warn(record.message if record.status == WRONG else f"{outcome}: {record.message}")


@app.command()
def merge(
    plan: Path, dataset: str, output: Output, run: Annotated[str, typer.Option(envvar=RUN)] = "by-hand"
) -> None:
    """Merge a dataset's rounds into results/records, and write its own table."""
    from scancore.study.pipeline.merging import Study
    from scancore.study.report.timings import write_csv

    study = Study(plan)
    records = study.records(dataset)
    study.keep(records, run)
    write_csv(list(records.values()), output)


@app.command()
def collect(plan: Path, output: Output) -> None:
    """List every record of the report, and write its CSV files. It fails if an answer is wrong."""
    from scancore.study.pipeline.merging import UNFINISHED_PLAN, Study
    from scancore.study.report.agreement import require_agreement
    from scancore.study.report.sources import write_listing
    from scancore.study.report.timings import write_csvs

    study = Study(plan)
    own = study.own_records()
    require_agreement(own)
    records = study.with_the_others(own)
    write_csvs(records, Path("results"))
    write_listing(records, output)
    Path("results", UNFINISHED_PLAN).unlink(missing_ok=True)


@app.command()
def bundle(records: Path, config: Path, output: Output) -> None:
    """Pack the records with the config and the kernels' sources."""
    from scancore.study.pipeline.bundle import write_bundle
    from scancore.study.pipeline.config import load
    from scancore.study.report.sources import read_listing

    write_bundle(read_listing(records), output, load(json.loads(config.read_bytes())))


@app.command()
def score(
    dataset: Annotated[str, typer.Option()],
    labels: Annotated[Path, typer.Option()],
    entry: Entry,
    output: Output,
    source: Source = None,
    threads: int = 1,
) -> None:
    """Score each method's communities against a dataset's known groups."""
    from scancore.study.datasets.prepare import graph_of
    from scancore.study.quality import known_groups, write_scores

    made = graph_of(entry, source, threads, keep_weights=True)
    write_scores("labelled", dataset, made, known_groups(made, labels), output, threads)


@app.command()
def score_lfr(output: Output, n: int = 5000, k: int = 20, mixing: float = 0.5, seed: int = 1) -> None:
    """Score each method's communities against those planted in an LFR graph."""
    from scancore.graph.generators.lfr import planted
    from scancore.study.quality import write_scores

    write_scores("lfr", f"LFR, mixing {mixing:g}", *planted(n, k, mixing, seed), output, threads=1)


@app.command()
def quality(
    scores: list[Path], output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER")]
) -> None:
    """Sum up the scores as a table and a plot."""
    from scancore.study.quality import write_summary

    write_summary([json.loads(path.read_bytes()) for path in scores], output)


@app.command()
def network(part: str, output: Output, graph: Path | None = None, most_ranks: int | None = None) -> None:
    """Model or simulate one part of the study of collectives. Each format adds its suffix to the output."""
    from scancore.study.network.parts import write_part

    write_part(part, output, graph, most_ranks)
