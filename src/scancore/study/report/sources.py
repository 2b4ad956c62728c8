"""Find records in folders and bundles, and put those of several origins side by side."""

import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from scancore.study.bench.record import Record
from scancore.study.report.grouping import cell_key, grouped, host, timing
from scancore.support.errors import InputError
from scancore.support.files import write_text

_LARGEST_RECORD = 1 << 26


def record_files(folder: Path) -> list[Path]:
    """In a results folder or an unpacked bundle, only those under records/."""
    return sorted((folder / "records" if (folder / "records").is_dir() else folder).rglob("[!.]*.json"))


def read_results(source: Path) -> list[Record]:
    """The records in a bundle or a folder."""
    if not source.exists():
        raise InputError(f"there is no folder {source}")
    records = _unpacked(source) if source.is_file() else joined([], record_files(source))
    if not records:
        raise InputError(f"{source} holds no run records")
    return records


def last_replaced(results: Path) -> Path:
    if not (folders := sorted(results.glob("replaced/*"))):
        raise InputError(
            f"no run has replaced a record in {results}; name a second folder to compare it with"
        )
    return folders[-1]


def joined(own: Sequence[Record], others: Iterable[Path]) -> list[Record]:
    by_origin: dict[Path, list[Record]] = {}
    for path in others:
        record = Record.read(path)
        # The workflow files a record under its dataset and order.
        depth = record.dataset.count("/") + 2
        is_filed = path.parent.parent.as_posix().endswith(f"/{record.dataset}") and len(path.parents) > depth
        by_origin.setdefault(path.parents[depth if is_filed else 0], []).append(record)
    return side_by_side([own, *by_origin.values()])


def side_by_side(origins: Iterable[Sequence[Record]]) -> list[Record]:
    """No time replaces another. Origins that timed one cell on what looks like one machine count as two.

    Version 1 records have no machine id, and cloned machines may share one.
    """
    found, seen = list[Record](), set[str]()
    for origin in origins:
        taken = grouped(filter(timing, found), host)
        new = [record for record in origin if _content(record) not in seen]
        seen.update(map(_content, new))
        for (name, identity), own in grouped(new, host).items():
            cells = set(map(cell_key, filter(timing, own)))
            choices = (f"-{number}" if number > 1 else "" for number in count(1))
            suffix = next(
                end
                for end in choices
                if cells.isdisjoint(map(cell_key, taken.get((name, identity + end), [])))
            )
            found += [_renamed(record, suffix) for record in own]
    return found


def write_listing(records: Iterable[Record], path: Path) -> None:
    write_text(path, "".join(record.to_json(indent=None) for record in records))


def read_listing(path: Path) -> list[Record]:
    return [Record.from_json(line, path) for line in path.read_bytes().splitlines()]


def _content(record: Record) -> str:
    return replace(record, baseline="", beside={}).to_json(indent=None)


def _renamed(record: Record, suffix: str) -> Record:
    if not suffix:
        return record
    rounds = [entry | {"machine": entry["machine"] + suffix} for entry in record.rounds]
    beside = record.beside and vars(_renamed(Record(**record.beside), suffix))
    hardware = record.hardware | {"id": host(record)[1] + suffix}
    return replace(record, hardware=hardware, rounds=rounds, beside=beside)


def _unpacked(path: Path) -> list[Record]:
    try:
        with zipfile.ZipFile(path) as bundle:
            members = [m for m in bundle.infolist() if m.filename.startswith("records/") and not m.is_dir()]
            if any(member.file_size > _LARGEST_RECORD for member in members):
                raise InputError(f"{path} holds a record of over {_LARGEST_RECORD >> 20} MiB")
            return [
                Record.from_json(bundle.read(member), f"{member.filename} in {path}") for member in members
            ]
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is neither a results folder nor a whole bundle ({error})") from None
