"""The folder of records: each is written at once, and a later run can go on from those that still hold."""

from dataclasses import dataclass, replace
from pathlib import Path

from scancore.kernel.variant import Variant
from scancore.study.bench.fingerprints import of_variant
from scancore.study.bench.gpu_check.targets import is_finished
from scancore.study.bench.record import EMULATED, Record
from scancore.support.errors import InputError


@dataclass(frozen=True)
class Folder:
    path: Path
    gpu_memory: int | None
    variants: dict[str, Variant]

    def keep(self, record: Record) -> None:
        if self.gpu_memory and record.gpus:
            record.details["gpu_memory"] = self.gpu_memory
        replace(record, source=self._code(record)).write(self._file(record))

    def earlier(self, cell: Record) -> Record | None:
        """The cell's record, if it was finished with today's code and settings."""
        file = self._file(cell)
        if not file.exists():
            return None
        record = Record.read(file)
        if _machine(record) != _machine(cell):
            raise InputError(
                f"{file} is from another kind of machine ({_machine(record)}), and its time does "
                "not compare with this one's; choose another folder with -o"
            )
        now = self._code(cell), cell.threads, self.gpu_memory
        is_current = (record.source, record.threads, record.details.get("gpu_memory")) == now
        return record if is_current and (is_finished(record) or record.status == EMULATED) else None

    def _code(self, record: Record) -> str:
        return of_variant(self.variants[record.variant], record.task, over_mpi=False)

    def _file(self, cell: Record) -> Path:
        return self.path / f"{cell.dataset}.{cell.order}.{cell.variant}.{cell.gpus}.{cell.balance}.json"


def _machine(record: Record) -> str:
    """Not its id: a machine that is rented again is seldom the same one."""
    return " with ".join([*record.hardware.get("gpus", [])[:1], record.hardware.get("cpu", "")])
