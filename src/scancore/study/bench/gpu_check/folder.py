"""The folder of records: each is written at once, and a later run can go on from those that still hold."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from scancore.scan.registry import kernel_named
from scancore.study.bench.gpu_check.targets import is_finished
from scancore.study.bench.record import EMULATED, Record
from scancore.support.errors import InputError
from scancore.support.source_digest import imported_files, module_file, source_digest


@dataclass(frozen=True)
class Folder:
    path: Path
    gpu_memory: int | None

    def keep(self, record: Record) -> None:
        if self.gpu_memory and record.gpus:
            record.details["gpu_memory"] = self.gpu_memory
        replace(record, source=_code(record.variant)).write(self._file(record))

    def earlier(self, cell: Record) -> Record | None:
        """The cell's record, if it was finished with today's code and settings."""
        if not self._file(cell).exists():
            return None
        record = Record.read(self._file(cell))
        if _machine(record) != _machine(cell):
            raise InputError(
                f"{self._file(cell)} is from another kind of machine ({_machine(record)}), and its time does "
                "not compare with this one's; choose another folder with -o"
            )
        now = _code(cell.variant), cell.threads, self.gpu_memory
        is_current = (record.source, record.threads, record.details.get("gpu_memory")) == now
        return record if is_current and (is_finished(record) or record.status == EMULATED) else None

    def _file(self, cell: Record) -> Path:
        return self.path / f"{cell.dataset}.{cell.order}.{cell.variant}.{cell.gpus}.{cell.balance}.json"


def _machine(record: Record) -> str:
    """Not its id: a machine that is rented again is seldom the same one."""
    return " with ".join([*record.hardware.get("gpus", [])[:1], record.hardware.get("cpu", "")])


@cache
def _code(variant: str) -> str:
    modules = (kernel_named(variant).source.partition(":")[0], "scancore.study.bench.loop")
    return source_digest(imported_files(filter(None, map(module_file, modules))))
