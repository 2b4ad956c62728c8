"""The logger `scancore`. It sums up a dry run, shows warnings, and gives `scancore run` its brief output.

Snakemake imports every plugin whenever it starts, so this one imports scancore only once it is in use.
"""

import shutil
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from logging import ERROR, LogRecord
from pathlib import Path
from typing import Any, TextIO

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

LOG = Path("results/logs/snakemake.log")

_MOST_FAILURES, _LAST_LINES = 2, 15
_BASES = {
    "records": "are taken to last as long as in their earlier records",
    "published": "are taken to last as long as published for one TITAN Xp, on any number of GPUs",
    None: "have no estimate, and are left out",
}
_FULL = "No space left on device"
_STEPS_IN_A_FILE = 4  # a terminal's progress line is rewritten instead


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    brief: bool = field(
        default=False, metadata={"help": f"Show only progress and failures, and keep the log in {LOG}."}
    )


class _Demand:
    """What the jobs of a dry run would ask for."""

    def __init__(self) -> None:
        self._cells: dict[tuple[Any, ...], str | None] = {}  # each with what its estimate rests on
        self._jobs = self._gpu_minutes = self._disk_mb = self._expected_s = self._expected_gpu_s = 0

    def take(self, record: Any) -> None:
        if getattr(record, "event", None) != LogEvent.JOB_INFO:
            return
        resources = {key: value for key, value in record.resources.items() if isinstance(value, int)}
        cell = dict(record.wildcards)
        self._jobs += 1
        self._disk_mb += resources.get("disk_mb", 0)
        if cell.pop("round", None):
            self._cells[tuple(cell.items())] = record.resources.get("expected_from")
            gpus, seconds = int(cell["gpus"]) * int(cell["ranks"]), resources.get("expected_s", 0)
            self._gpu_minutes += gpus * resources.get("runtime", 0)
            self._expected_s += seconds
            self._expected_gpu_s += gpus * seconds

    def finish(self) -> None:
        if self._jobs:
            print(
                f"scancore: {self._jobs:,} jobs would measure {len(self._cells):,} cells. They ask for up to "
                f"{self._gpu_minutes / 60:,.1f} GPU-hours and {self._disk_mb / 1024:,.1f} GB of disk."
            )
        bases = Counter(self._cells.values())
        if any(bases):
            print(
                f"scancore: Expect {self._expected_s / 3600:,.1f} hours of measuring, or "
                f"{self._expected_gpu_s / 3600:,.1f} GPU-hours, besides making and loading the graphs. "
                + " ".join(
                    f"{bases[basis]:,} cells {words}." for basis, words in _BASES.items() if bases[basis]
                )
            )
        elif bases:
            print("scancore: No cell has a published time or an earlier record, so there is no estimate.")


class _Warnings:
    """Shows the warnings in each job's log as the job ends, such as that a cell has failed."""

    def __init__(self) -> None:
        self._logs: dict[int, list[str]] = {}

    def take(self, record: Any) -> None:
        from scancore.support.progress import WARNING

        event = getattr(record, "event", None)
        if event == LogEvent.JOB_INFO:
            self._logs[record.jobid] = record.log
        elif event == LogEvent.JOB_FINISHED:
            for log in self._logs.pop(record.job_id, []):
                for line in dict.fromkeys(_lines(log)):
                    if line.startswith(WARNING):
                        _say(f"scancore: {line.removeprefix(WARNING)}\n")

    def finish(self) -> None:
        pass


class _Progress:
    """The log is only held until a job starts, so that a run which is refused leaves another's alone."""

    def __init__(self, handler: LogHandlerBase) -> None:
        from scancore.support.addresses import without_secrets

        self._format = lambda record: without_secrets(handler.format(record))
        self._held = list[str]()
        self._log: TextIO | None = None
        self._errors, self._failed_logs = list[str](), list[str]()
        self._jobs = self._step = 0
        self._has_started = self._has_finished = False

    def take(self, record: Any) -> None:
        event = getattr(record, "event", None)
        if event == LogEvent.DEBUG_DAG:
            return
        self._held.append(self._format(record))
        if event == LogEvent.RUN_INFO:
            self._jobs = getattr(record, "stats", {}).get("total", 0)
        elif event == LogEvent.PROGRESS:
            self._has_finished = record.done == record.total  # a job that failed may have been tried again
            self._show(record.done, record.total)
        elif event == LogEvent.JOB_ERROR:
            self._failed_logs += record.log[:1]
            self._errors += filter(None, [record.rule_msg])  # such as why sbatch refused it
        elif record.levelno >= ERROR:
            self._errors.append(self._held[-1])
        with suppress(OSError):  # a full disk must not stop us from saying so
            if event == LogEvent.JOB_INFO and not self._has_started:
                self._start()
            if self._log:
                self._log.writelines(f"{line}\n" for line in self._held)
                self._held.clear()

    def finish(self) -> None:
        with suppress(OSError):
            if self._log:
                self._log.close()
        if sys.stderr.isatty() and self._has_started:
            _say("\n")
        if self._errors and not self._has_finished:
            logs = list(dict.fromkeys(self._failed_logs))[:_MOST_FAILURES]
            _say("".join(map(_tail, logs)) or self._causes())
            if self._has_started:
                _say(f"scancore: the run failed; Snakemake's log is {LOG}\n")
        elif self._held and not self._has_started and sys.exception() is None:
            _say(f"{self._held[-1]}\n")  # such as that there is nothing to be done

    def _causes(self) -> str:
        said = "\n".join(self._errors)
        # On a full disk, a job cannot say so in its log.
        if _FULL in said or (self._failed_logs and not shutil.disk_usage(".").free):
            return f"scancore: {_FULL}\n"
        return "".join(f"{line}\n" for line in said.splitlines()[-_LAST_LINES:])

    def _start(self) -> None:
        self._has_started = True
        if self._jobs:
            self._show(0, self._jobs)
        LOG.parent.mkdir(parents=True, exist_ok=True)
        self._log = LOG.open("w", encoding="utf-8", buffering=1)

    def _show(self, done: int, jobs: int) -> None:
        if sys.stderr.isatty():
            _say(f"\x1b[K{done} of {jobs} jobs done\r")  # a job's warning then writes over it
        elif (step := 1 + _STEPS_IN_A_FILE * done // jobs) > self._step:
            self._step = step
            _say(f"{done} of {jobs} jobs done\n")


class LogHandler(LogHandlerBase):
    writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True  # it takes every event, whatever --quiet says

    def __post_init__(self) -> None:
        self._views: list[_Demand | _Warnings | _Progress] = [
            _Demand() if self.common_settings.dryrun else _Warnings()
        ]
        if self.writes_to_stream:
            self._views.append(_Progress(self))

    @property
    def writes_to_stream(self) -> bool:
        return bool(getattr(self.settings, "brief", False))

    def emit(self, record: LogRecord) -> None:
        for view in self._views:
            view.take(record)

    def close(self) -> None:
        while self._views:
            self._views.pop().finish()
        super().close()


def _lines(log: str) -> list[str]:
    with suppress(OSError):
        return Path(log).read_text("utf-8", errors="replace").splitlines()
    return []


def _tail(log: str) -> str:
    lines = _lines(log)[-_LAST_LINES:]
    return "\n".join([*lines, f"scancore: the failed job's log is {log}\n"]) if lines else ""


def _say(text: str) -> None:
    with suppress(OSError):  # nobody may be reading
        print(text, end="", file=sys.stderr, flush=True)
