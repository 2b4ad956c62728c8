"""From the rounds to one record for each cell, and to the list of records that the report shows."""

import glob
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from scancore.graph import store
from scancore.kernel.variant import Variant
from scancore.study.bench.machine import marked, usable_cores
from scancore.study.bench.record import OK, WRONG, Record
from scancore.study.pipeline.cells import STORE, Cell
from scancore.study.report.baselines import as_measured_beside, baseline_cell, choose_baselines
from scancore.study.report.study import cell_key, grouped, host_name, runs_of, setting, timing
from scancore.support.errors import InputError

_RECORDS = Path("results/records")


def merge_rounds(rounds: list[Record]) -> Record:
    """A round without a time leaves the cell without one: the quick rounds alone would flatter it."""
    if failures := [record for record in rounds if record.status != OK]:
        return max(failures, key=lambda record: record.status == WRONG)
    columns = [column for column in rounds[0].samples if all(column in one.samples for one in rounds)]
    return replace(
        rounds[0],
        samples={column: [time for one in rounds for time in one.samples[column]] for column in columns},
        # On another number of cores, `threads: all` is as good as another machine.
        rounds=[
            entry
            | (
                {"machine": f"{entry['machine']} on {one.threads}"}
                if one.threads != rounds[0].threads
                else {}
            )
            for one in rounds
            for entry in one.rounds
        ],
        peak_memory_bytes=max(filter(None, (one.peak_memory_bytes for one in rounds)), default=None),
        created=max(one.created for one in rounds),
    )


def own_records(plan: dict[str, Any]) -> list[Record]:
    """Write the record of each planned cell. Return them, and the earlier records that still stand."""
    entries = {Path(entry["path"]): entry for entry in plan["cells"]}
    records = {
        path: merge_rounds(list(map(Record.read, entry["rounds"])))
        for path, entry in entries.items()
        if entry["rounds"]
    }
    measured = list(records.values())
    for path, entry in entries.items():
        if path not in records:  # a time is kept when the GPUs go
            records[path] = _standing(path, plan) or _unable(entry, measured)
    records = {path: records[path] for path in entries} | dict(_at_other_settings(entries, plan))
    choose_baselines(list(records.values()), plan["baselines"])
    _keep_baseline_times(records)
    for path, record in records.items():
        if record != read_if_whole(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            record.write(path)
    return list(records.values())


def from_version_1(own: list[Record]) -> list[Record]:
    """What the first release stored here, unless this machine has measured the cell again."""
    remeasured = {(host_name(record), cell_key(record)) for record in own if record.status == OK}
    paths = sorted(_RECORDS.glob("**/[!.]*.ranks_*[0-9].json"))
    records = [record for path in paths if ".mu_" not in path.name and (record := read_if_whole(path))]
    return [r for r in records if r.status == OK and (host_name(r), cell_key(r)) not in remeasured]


def _unable(entry: dict[str, Any], measured: list[Record]) -> Record:
    """It is listed with the machine that did the rest, which on a cluster is not this one."""
    cell, variant = Cell(*entry["cell"]), Variant.from_json(entry["variant"])
    record = marked(cell.record(len(usable_cores()) // cell.ranks, variant), *entry["obstacle"])
    beside = next((other for other in measured if other.status == OK), record)
    return replace(record, hardware=beside.hardware | {"gpus": []}, created=beside.created)


def _at_other_settings(entries: dict[Path, Any], plan: dict[str, Any]) -> Iterator[tuple[Path, Record]]:
    cells = dict.fromkeys(
        Cell(*entry["cell"])._replace(setting="") for entry in entries.values() if "cell" in entry
    )
    for cell in cells:
        start = Path(cell.path().removesuffix(".json"))
        for path in sorted(start.parent.glob(f"{glob.escape(start.name)}*.json")):
            if path not in entries and (record := _standing(path, plan)):
                yield path, record


def _standing(path: Path, plan: dict[str, Any]) -> Record | None:
    """An earlier time, if neither the code nor the graph has changed since."""
    record = read_if_whole(path)
    if not record or record.status != OK:
        return None
    is_same_code = record.source == plan["codes"].get(f"{record.variant} {record.task} {record.ranks > 1}")
    return record if is_same_code and _fingerprint(record) == record.graph_notes.get("fingerprint") else None


def _fingerprint(record: Record) -> str | None:
    """Of the dataset's graph as it is now. Without a store, nothing says that it has changed."""
    path = STORE.format(dataset=record.dataset, order="original")
    return (store.notes(path) if Path(path).exists() else record.graph_notes).get("fingerprint")


def _keep_baseline_times(records: dict[Path, Record]) -> None:
    """Where a baseline has been measured again without a cell, that cell keeps the times from beside it."""
    stored = {id(record): read_if_whole(path) for path, record in records.items()}
    for own in grouped(filter(timing, records.values()), lambda r: (r.dataset, setting(r))).values():
        for record in own:
            baseline, before = baseline_cell(record, record.baseline, own), stored[id(record)]
            record.beside = {}
            if baseline and before and runs_of(baseline) != runs_of(record):
                earlier = as_measured_beside(before, stored[id(baseline)] or baseline)
                if earlier.source == baseline.source and runs_of(earlier) == runs_of(record):
                    record.beside = asdict(replace(earlier, beside={}, details={}))


def read_if_whole(path: str | Path) -> Record | None:
    with suppress(InputError, FileNotFoundError):
        return Record.read(path)
    return None
