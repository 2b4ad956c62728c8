"""The commands that rules call. Each imports what it needs itself, since most jobs need little."""

import json
import statistics
import sys
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from scancore.bench.record import Record
from scancore.pipeline import measuring
from scancore.pipeline.claim import announce_job
from scancore.support.errors import ScancoreError
from scancore.support.files import atomic_output

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def download(output: Path, url: str, sha256: str | None = None) -> None:
    from scancore.datasets.download import download

    print(f"{url} has the SHA-256 checksum {download(url, output, sha256)}")


@app.command()
def prepare(entry: str, output: Path, file: str | None = None, threads: int = 1) -> None:
    """Convert or generate, and report what the reader dropped or the generator achieved."""
    from scancore.datasets.prepare import prepare
    from scancore.graph import store

    prepare(json.loads(entry), [file] if file else [], output, threads)
    graph = store.load(output, threads)
    notes = "".join(f", {key} {value}" for key, value in graph.notes.items() if value and key != "spec")
    print(f"{output}: {graph.vertices:,} vertices, {graph.edges:,} edges{notes}")


@app.command()
def reorder(source: Path, order: str, output: Path, threads: int = 1) -> None:
    from scancore.graph import store
    from scancore.graph.reorder import reorder

    store.save(reorder(store.load(source, threads), order, threads, spill_folder=output.parent), output)


@app.command()
def measure(task: str, store: str, output: str, cores: int = 1, allowance: str = "{}") -> None:
    measuring.measure(task, store, output, cores, measuring.Allowance(**json.loads(allowance)))
    _tell(Record.read(output))


@app.command()
def emulate(task: str, store: str, output: str) -> None:
    measuring.emulate(task, store, output)
    _tell(Record.read(output))


def _tell(record: Record) -> None:
    outcome = ": ".join(filter(None, (record.status, record.message)))
    if record.samples:
        outcome = f"{statistics.median(record.samples['core_checking_s']):.3g} s"
    print(f"{record.variant} on {record.dataset} ({record.order}): {outcome}")


@app.command()
def timings(table: Path, listing: Path, own: list[Path]) -> None:
    """Fail if any two records of a dataset disagree. Otherwise tabulate them, and list them as agreed."""
    from scancore.report.agreement import check
    from scancore.report.timings import write_csv

    records = [Record.read(path) for path in own]
    check(records)
    write_csv(records, table)
    with atomic_output(listing) as scratch:
        scratch.write_text("".join(f"{path}\n" for path in own), "utf-8")
    tally = ", ".join(f"{count} {status}" for status, count in Counter(r.status for r in records).items())
    print(f"{table}: {tally}. All answers agree.")


@app.command()
def report(
    part: str, target: Path, listing: Path, others: Annotated[list[Path] | None, typer.Argument()] = None
) -> None:
    """Write the tables, the plots or the page, from the listed records and then other machines'."""
    paths = [*map(Path, listing.read_text("utf-8").splitlines()), *(others or [])]
    resolve_name(f"scancore.report.{part}:write_{part}")([Record.read(path) for path in paths], target)


if __name__ == "__main__":
    # Rules copy stdout to the log and to stderr, so failures go there. stderr is left to progress bars.
    try:
        announce_job()
        app()
    except (ScancoreError, OSError, MemoryError) as error:
        print(f"scancore: {str(error) or 'out of memory'}")
        sys.exit(1)
