"""Run another program once, and read numbers from what it printed."""

import re
import signal
import subprocess
import threading
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from scancore.bench.machine import ending, high_water_mark
from scancore.support.errors import OutOfMemoryError, ScancoreError

_POLL_S = 0.05
_QUOTED_LETTERS = 200
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,_]\d{3})+")
_EXPONENT = re.compile(r"[eE][-+]?\d+")


class Finished(NamedTuple):
    printed: str  # stdout and stderr
    wall_s: float
    peak_memory: int | None

    def number(self, pattern: str, what: str, whole: bool = False) -> float:
        """The pattern's first group. Several different values, or part of a number, would be a guess."""
        texts = {
            self._whole_number(match, what) for match in re.finditer(pattern, self.printed, re.MULTILINE)
        }
        if not texts:
            raise ScancoreError(
                f"it printed no {what}: nothing matches '{pattern}'{_last_words(self.printed)}"
            )
        if len(texts) > 1:
            raise ScancoreError(
                f"'{pattern}' matches several values for its {what}: {', '.join(sorted(texts)[:3])}"
            )
        (text,) = texts
        if whole and _GROUPED_DIGITS.fullmatch(text):
            text = re.sub(r"\D", "", text)
        if not _NUMBER.fullmatch(text) or float(text) == float("inf") or (whole and float(text) % 1):
            raise ScancoreError(
                f"it printed {text[:40]!r} as its {what}, which is no {'whole ' * whole}number"
            )
        return int(text) if text.isdigit() else float(text)

    def _whole_number(self, match: re.Match[str], what: str) -> str:
        text = match[1] or ""
        after = self.printed[match.end(1) : match.end(1) + 20] if text else ""
        if exponent := _EXPONENT.match(after):  # C++ and Python print 1e-05, which [\d.]+ would read as 1
            return text + exponent[0]
        if rest := re.match(r"[.,]?\d+", after):
            raise ScancoreError(f"the pattern for its {what} takes only {text} of {text}{rest[0]}")
        return text.strip().removesuffix(".")


def run(command: list[str], folder: Path) -> Finished:
    """Output goes to a file: a pipe would be read on the program's cores, and held open by its children."""
    peaks, ended = list[int | None](), threading.Event()

    def watch_memory(pid: int) -> None:
        while not ended.wait(_POLL_S):
            peaks.append(high_water_mark(pid))

    with (log := folder / "printed.txt").open("wb") as output:
        start = perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT) as process:
            threading.Thread(target=watch_memory, args=(process.pid,), daemon=True).start()
            status = process.wait()
            wall_s = perf_counter() - start
    ended.set()
    printed = log.read_text("utf-8", errors="replace")
    if status == -signal.SIGKILL:
        raise OutOfMemoryError(f"{command[0]} was killed, as happens when memory runs out")
    if status in (
        -signal.SIGINT,
        -signal.SIGTERM,
    ):  # the job is being cancelled, which says nothing of the cell
        signal.raise_signal(-status)
    if status:
        raise ScancoreError(f"{command[0]} {ending(status)}{_last_words(printed)}")
    return Finished(printed, wall_s, max(filter(None, peaks), default=None))


def _last_words(printed: str) -> str:
    words = " ".join(printed[-_QUOTED_LETTERS:].split())
    return f"; its last output was: {words}" if words else ""
