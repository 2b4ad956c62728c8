"""The commands that rules call, apart from those of `measuring`. Each imports what it needs."""

import json
import sys
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from scancore.pipeline.claim import announce_job
from scancore.support.errors import ScancoreError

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
def timings(listing: Path, others: Annotated[list[Path] | None, typer.Argument()] = None) -> None:
    """Merge the rounds that stdin plans. Unless an answer is wrong, list and tabulate all records."""
    from scancore.pipeline import merging
    from scancore.report.agreement import check
    from scancore.report.sources import joined, write_listing
    from scancore.report.timings import write_csvs

    own = merging.own_records(json.load(sys.stdin))
    check(own)
    records = joined([*own, *merging.from_version_1(own)], others or [])
    write_csvs(records, listing.parents[1])
    write_listing(records, listing)
    tally = ", ".join(f"{count} {status}" for status, count in Counter(r.status for r in records).items())
    print(f"Cells: {tally}. No answer is wrong.")


@app.command()
def report(writer: str, target: Path, listing: Path) -> None:
    """Write the tables, the plots or the page, from the listed records."""
    from scancore.report.sources import read_listing

    resolve_name(writer)(read_listing(listing), target)


@app.command()
def bundle(target: Path, listing: Path) -> None:
    """Pack the listed records, and what stdin names."""
    from scancore.pipeline.bundle import write_bundle
    from scancore.report.sources import read_listing

    write_bundle(read_listing(listing), json.load(sys.stdin), target)


if __name__ == "__main__":
    # Rules copy stdout to the log and to stderr, so failures go there. stderr is left to progress bars.
    try:
        announce_job()
        app()
    except (ScancoreError, OSError, MemoryError) as error:
        print(f"scancore: {str(error) or 'out of memory'}")
        sys.exit(1)
