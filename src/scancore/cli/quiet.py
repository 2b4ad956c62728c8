"""Keep Snakemake's log in a file, and show only progress, notices and what failed."""

import os
import re
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

LOG = Path("results/logs/snakemake.log")

_JOB_STARTS = re.compile(r"Execute \d+ jobs|(local)?rule \w+:")
_PROGRESS = re.compile(r"(\d+) of (\d+) steps")
_FAILED_LOG = re.compile(r"    log: ([^,]+?)(,| \(check log)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_NOTICES = ("scancore: ", "warning: ")
_MOST_NOTICES, _MOST_FAILURES, _LAST_LINES = 12, 2, 15
_STEPS_IN_A_FILE = 4  # a terminal's progress line is rewritten instead


class _Display:
    """Until a job starts, lines are only held. If none starts they are shown, unless the run is refused."""

    def __init__(self, screen: TextIO) -> None:
        self._screen, self._held = screen, list[str]()
        self._log: TextIO | None = None
        self._last: deque[str] = deque(maxlen=_LAST_LINES)
        self._notices, self._failed_logs = list[str](), list[str]()
        self._progress, self._step, self._ran_jobs = "", 0, False

    def take(self, line: str) -> None:
        line = _COLOUR.sub("", line)
        if not self._ran_jobs and _JOB_STARTS.match(line):
            self._start()
        self._last.append(line)
        if not self._ran_jobs:
            self._held.append(line)
        elif self._log:
            with suppress(OSError):  # a full disk must not stop us from saying so
                self._log.write(line)
        if line.startswith(_NOTICES) and line not in self._notices:
            self._notices.append(line)
            if len(self._notices) <= _MOST_NOTICES:
                self._say(line)
        elif done := _PROGRESS.match(line):
            self._show_progress(int(done[1]), int(done[2]))
        elif (failed := _FAILED_LOG.match(line)) and "check log" in line:
            self._failed_logs.append(failed[1])

    def finish(self, failed: bool, refused: bool) -> None:
        if self._progress:
            self._screen.write("\n")
            self._progress = ""
        if self._log:
            with suppress(OSError):
                self._log.close()
        unsaid = [line for line in self._held if line not in self._notices[:_MOST_NOTICES]]
        if not self._ran_jobs:
            self._say("" if refused else "".join(unsaid))
        elif failed:
            self._say("".join(self._failures()) + f"scancore: the run failed; Snakemake's log is {LOG}\n")
        elif len(self._notices) > _MOST_NOTICES:
            self._say(f"scancore: there are more notices in {LOG}\n")

    def _start(self) -> None:
        self._ran_jobs = True
        with suppress(OSError):
            LOG.parent.mkdir(parents=True, exist_ok=True)
            self._log = LOG.open("w", encoding="utf-8", buffering=1)
            self._log.writelines(self._held)
        totals = [int(total[1]) for line in self._held if (total := re.match(r"total +(\d+)", line))]
        if totals:
            self._show_progress(0, totals[-1])

    def _failures(self) -> Iterator[str]:
        explained = False
        for path in list(dict.fromkeys(self._failed_logs))[:_MOST_FAILURES]:
            with suppress(OSError):
                lines = (
                    Path(path).read_text("utf-8", errors="replace").splitlines(keepends=True)[-_LAST_LINES:]
                )
                yield from (line for line in lines if line not in self._notices[:_MOST_NOTICES])
                yield f"scancore: the failed job's log is {path}\n"
                explained |= bool(lines)
        if not explained:
            yield from self._last

    def _show_progress(self, done: int, jobs: int) -> None:
        text = f"{done} of {jobs} jobs done"
        if self._screen.isatty():
            self._progress = text
            self._say("")
        elif (step := 1 + _STEPS_IN_A_FILE * done // jobs) > self._step:
            self._step = step
            self._say(f"{text}\n")

    def _say(self, text: str) -> None:
        with suppress(OSError):  # the pipe must be emptied even if nobody reads us
            self._screen.write("\r\x1b[K" * bool(self._progress) + text + self._progress)
            self._screen.flush()


@contextmanager
def quietly() -> Iterator[None]:
    """Filter all that this process and its jobs write to stderr."""
    sys.stderr.flush()
    with os.fdopen(os.dup(2), "w", encoding="utf-8", errors="replace") as screen:
        display, (reading, writing) = _Display(screen), os.pipe()

        def read() -> None:
            with os.fdopen(reading, encoding="utf-8", errors="replace") as lines:
                for line in lines:
                    display.take(line)

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        os.dup2(writing, 2)
        os.close(writing)
        failed, refused = True, False
        try:
            yield
            failed = False
        except SystemExit as ending:
            refused = isinstance(ending.code, str)  # a message of ours, which Python is about to print
            raise
        finally:
            sys.stderr.flush()
            os.dup2(screen.fileno(), 2)
            reader.join(5)  # a job that outlives the run keeps the pipe open
            display.finish(failed, refused)
