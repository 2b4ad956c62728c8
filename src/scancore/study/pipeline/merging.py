"""From a study's plan and its rounds to one record for each cell, and to the records of the report."""

import glob
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from scancore.study.bench.machine import marked, usable_cores
from scancore.study.bench.record import OK, UNFINISHED, WRONG, Record
from scancore.study.pipeline.cells import Cell
from scancore.study.report.baselines import as_measured_beside, baseline_cell, choose_baselines
from scancore.study.report.grouping import TOTAL, cell_key, grouped, host_name, runs_of, setting, timing
from scancore.study.report.sources import joined
from scancore.support.errors import InputError
from scancore.support.files import write_text

PLAN_VERSION = 1
UNFINISHED_PLAN = "unfinished.json"  # in a results folder, from the start of a run until all are merged


class Accepted:
    """The changes that --touch has accepted, as pairs of an old stamp and a new one."""

    def __init__(self, results: Path) -> None:
        self._path = results / "accepted.json"
        stored = json.loads(self._path.read_bytes())["pairs"] if self._path.exists() else []
        self._pairs = set(map(tuple, stored))

    def matches(self, found: str, wanted: str) -> bool:
        return found == wanted or (found, wanted) in self._pairs

    def add(self, found: str, wanted: str) -> None:
        if not self.matches(found, wanted):
            self._pairs.add((found, wanted))
            write_text(self._path, json.dumps({"format_version": 1, "pairs": sorted(self._pairs)}))


class Planned(NamedTuple):
    """A record to be. Its paths start at the folder that holds `results`."""

    path: str
    cell: Sequence[Any]
    rounds: list[str]
    stamp: str
    obstacle: list[str] | None  # the status and the message of a cell that gets no job
    family: str
    params: dict[str, Any]


class Study:
    def __init__(self, plan_file: Path, results: Path = Path("results")) -> None:
        self._plan, self._results = json.loads(plan_file.read_bytes()), results
        if self._plan["format_version"] != PLAN_VERSION:
            raise InputError(f"{plan_file} is from a later release; upgrade scancore to read it")
        self._accepted = Accepted(results)

    def records(self, dataset: str, so_far: bool = False) -> dict[Path, Record]:
        """Those of the planned cells, and the earlier ones that still stand. Nothing is written."""
        cells = [Planned(*fields) for fields in self._plan["cells"][dataset]]
        planned = {self._place(one.path): one for one in cells}
        found = {path: self._from_rounds(one, so_far) for path, one in planned.items()}
        beside = next((record for record in found.values() if record and record.status == OK), None)
        records = {
            path: found[path] or self._reusable_record(path, one.stamp) or _skipped_record(one, beside)
            for path, one in planned.items()
        }
        records.update(self._at_other_settings(planned))
        choose_baselines(list(records.values()), self._plan["baselines"])
        _keep_baseline_times(records)
        return records

    def keep(self, records: dict[Path, Record], run: str) -> None:
        """A record whose times would be lost moves to the folder of the run that replaces it."""
        for path, record in records.items():
            before = read_if_whole(path)
            if record == before or record.status == UNFINISHED:
                continue
            times = before.samples.get(TOTAL, []) if before else []
            if before and times != record.samples.get(TOTAL, [])[: len(times)]:
                before.write(self._results / "replaced" / run / path.relative_to(self._results / "records"))
            record.write(path)

    def keep_what_is_done(self) -> bool:
        """After a run that was cut short. Returns whether it has anything to show."""
        found = [self.records(dataset, so_far=True) for dataset in self._plan["cells"]]
        for records in found:
            self.keep(records, self._plan["run"])
        return any(record.source for records in found for record in records.values())

    def own_records(self, so_far: bool = False) -> list[Record]:
        return [
            record for dataset in self._plan["cells"] for record in self.records(dataset, so_far).values()
        ]

    def with_the_others(self, own: list[Record]) -> list[Record]:
        """Other machines' records, and those of version 1 here that have not been measured again."""
        remeasured = {(host_name(record), cell_key(record)) for record in own if record.status == OK}
        paths = sorted(self._results.glob("records/**/[!.]*.ranks_*[0-9].json"))
        old = [record for path in paths if ".mu_" not in path.name and (record := read_if_whole(path))]
        old = [r for r in old if r.status == OK and (host_name(r), cell_key(r)) not in remeasured]
        return joined([*own, *old], map(Path, self._plan["others"]))

    def _from_rounds(self, planned: Planned, so_far: bool) -> Record | None:
        rounds: list[Record] = []
        for path in planned.rounds:
            record = read_if_whole(self._place(path))
            is_current = record and self._accepted.matches(record.stamp, planned.stamp)
            if not (is_current or so_far):
                raise InputError(
                    f"{path} is not as planned; make it again with: scancore run --forcerun {path}"
                )
            # While a cell is being measured again, its later rounds are still the old ones.
            if not (record and is_current) or (so_far and rounds and record.created < rounds[-1].created):
                break
            rounds.append(record)
        if not rounds:
            return None
        merged = merge_rounds(rounds)
        if merged.status == OK and len(rounds) < len(planned.rounds):
            merged.details["rounds_planned"] = len(planned.rounds)
        return merged

    def _reusable_record(self, path: Path, stamp: str = "") -> Record | None:
        """An earlier time, if neither the code nor the graph has changed since."""
        record = read_if_whole(path)
        if not record or record.status != OK:
            return None
        code = self._plan["codes"].get(f"{record.variant} {record.task} {record.ranks > 1}")
        graph = self._plan["graphs"].get(f"{record.dataset} {record.order}")
        is_unchanged = (record.source, record.graph_notes.get("stamp")) == (code, graph)
        return record if is_unchanged or (stamp and self._accepted.matches(record.stamp, stamp)) else None

    def _at_other_settings(self, planned: dict[Path, Planned]) -> Iterator[tuple[Path, Record]]:
        for cell in dict.fromkeys(Cell(*one.cell)._replace(setting="") for one in planned.values()):
            start = self._place(cell.path().removesuffix(".json"))
            for path in sorted(set(start.parent.glob(f"{glob.escape(start.name)}*.json")) - planned.keys()):
                if record := self._reusable_record(path):
                    yield path, record

    def _place(self, path: str) -> Path:
        return self._results / path.removeprefix("results/")


def _skipped_record(planned: Planned, beside: Record | None) -> Record:
    """It is listed with the machine that did the rest, which on a cluster is not this one."""
    cell = Cell(*planned.cell)
    record = marked(cell.record(len(usable_cores()) // cell.ranks), *planned.obstacle or (UNFINISHED, ""))
    record.family, record.params = planned.family, planned.params
    if beside:
        record.hardware, record.created = beside.hardware | {"gpus": []}, beside.created
    return record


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
