"""Any executable as a variant: run it as its `command` says, and read what it printed and wrote."""

import io
import os
import re
import signal
import subprocess
import threading
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.details import Details
from scancore.kernel.variant import COUNTS, WITHOUT_RULE, Command
from scancore.scan.recounting import common_neighbours, edge_name, miscount
from scancore.scan.similarity import core_flags
from scancore.study.bench import variants
from scancore.study.bench.job import Job
from scancore.study.bench.machine import ending, high_water_mark, last_words
from scancore.study.bench.program_input import first_number, write_input
from scancore.study.bench.record import OWN_CLOCK, WALL_CLOCK
from scancore.study.bench.trial import Outcome, Trial, Trials, time_columns
from scancore.study.bench.verifier import wrong
from scancore.support.errors import OutOfMemoryError, ScancoreError

_POLL_S = 0.05
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,_]\d{3})+")
_EXPONENT = re.compile(r"[eE][-+]?\d+")
_SEPARATORS = str.maketrans(",;%", "  #")
_LINES_ABOVE_THE_ROWS = re.compile(r"(?:[ \t]*(?:[^\d\s+-].*)?\n)*")
_MISSING = -1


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
                f"it printed no {what}: nothing matches '{pattern}'{last_words(self.printed)}"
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

    def seconds(self, patterns: list[str], unit: str, what: str) -> float:
        return sum(self.number(pattern, what) for pattern in patterns) * variants.SECONDS_PER_UNIT[unit]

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
    if -status in (signal.SIGINT, signal.SIGTERM):  # the job is cancelled, which says nothing of the cell
        signal.raise_signal(-status)
    if status:
        raise ScancoreError(f"{command[0]} {ending(status)}{last_words(printed)}")
    return Finished(printed, wall_s, max(filter(None, peaks), default=None))


def prepared(graph: Graph, job: Job) -> Trials:
    command = job.variant.command
    assert command
    return partial(_trial, graph, job, command, write_input(graph, job.scratch, command.format))


def _trial(graph: Graph, job: Job, command: Command, path: Path) -> Trial:
    cell, outcome = job.record, Outcome()
    # A new folder each time, so that no run is credited with what an earlier one wrote.
    with TemporaryDirectory(dir=path.parent) as scratch:
        output = Path(scratch, "output.txt")
        values = vars(cell) | {"graph": path, "output": output, "scratch": scratch}
        done = run(variants.filled(command.arguments, values), path.parent)
        if job.variant.returns == COUNTS:
            counts = read_counts(output, graph, job, first_number(command.format))
            cores = None if cell.task in WITHOUT_RULE else core_flags(graph, counts, job.rule, cell.threads)
            outcome = Outcome(counts, cores)
    answer = outcome.answer(graph, cell.threads)
    if command.triangles:
        answer.triangles = int(done.number(command.triangles, "triangles", whole=True))
    if command.cores and cell.task not in WITHOUT_RULE:
        answer.cores = int(done.number(command.cores, "cores", whole=True))
    seconds, clock, details = done.wall_s, WALL_CLOCK, Details()
    if command.seconds:
        seconds, clock = done.seconds(command.seconds, command.unit, "time"), OWN_CLOCK
    if command.kernel_seconds:
        details["by_kernel_s"] = {"all": done.seconds(command.kernel_seconds, command.unit, "kernels' time")}
    if os.environ.get("NUMBA_ENABLE_CUDASIM", "0") not in ("", "0"):  # any program may start Python
        details["is_simulated"] = True
    return Trial(answer, time_columns(seconds), 1, details, outcome, done.peak_memory, clock)


def read_counts(path: Path, graph: Graph, job: Job, numbered_from: int) -> np.ndarray:
    """Counts aligned with graph.neighbours. An edge may have one row, or one for each direction."""
    rows = _rows(path)
    (u, v), given = rows[:, :2].T - numbered_from, rows[:, 2]
    size = graph.vertices
    # The rows of the CSR are sorted, so these keys are too. The last one catches what is no edge.
    keys = np.append(
        np.repeat(np.arange(size), graph.degrees) * size + graph.neighbours, np.iinfo(np.int64).max
    )
    slots = np.searchsorted(keys, u * size + v)
    if (stray := (np.minimum(u, v) < 0) | (np.maximum(u, v) >= size) | (keys[slots] != u * size + v)).any():
        pair = tuple(rows[stray.argmax(), :2].tolist())
        raise wrong(job, f"it gives a count for {pair}, which is no edge when numbered from {numbered_from}")
    counts = np.full(len(graph.neighbours), _MISSING, np.int32)
    counts[np.searchsorted(keys, v * size + u)] = given
    counts[slots] = given
    if (odd := (counts[slots] != given) | (given < 0)).any():
        slot = int(slots[odd.argmax()])
        true = common_neighbours(graph, slot)
        said = next(count for count in given[slots == slot] if count != true)
        raise wrong(job, miscount(graph, slot, said))
    if (missing := counts == _MISSING).any():
        slot = int(missing.argmax())
        true = common_neighbours(graph, slot)
        raise wrong(job, f"for {edge_name(graph, slot)}, it gives no count, and the right count is {true}")
    return counts


def _rows(path: Path) -> np.ndarray:
    if not path.is_file():
        raise ScancoreError("it wrote nothing to {output}")
    text = path.read_text("utf-8-sig", errors="replace").translate(_SEPARATORS)
    try:
        with warnings.catch_warnings(action="ignore"):  # a graph may have no edges
            rows = np.loadtxt(io.StringIO(_LINES_ABOVE_THE_ROWS.sub("", text, count=1)), ndmin=2)
    except ValueError as error:
        raise ScancoreError(f"its {{output}} does not hold rows of `u v common`: {error}") from None
    if rows.size and (rows.shape[1] != 3 or not (np.abs(rows) <= 2**31).all() or (rows % 1).any()):
        raise ScancoreError("its {output} does not hold rows of three whole numbers, `u v common`")
    return rows.reshape(-1, 3).astype(np.int64)
