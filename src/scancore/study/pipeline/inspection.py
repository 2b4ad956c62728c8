"""A look at the files that a run would use, for what Snakemake's triggers cannot see.

A file that is damaged, or that is due to be tried again, is made again as under --forcerun. One that was
made with other settings is refused if Snakemake has no notes that would replace it. Under --touch it is
accepted instead.
"""

import shlex
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from scancore.study.pipeline.merging import Accepted
from scancore.study.pipeline.snakemake_internals import Dag
from scancore.support.errors import InputError
from scancore.support.progress import say

_CLOCK_SKEW_S = 60
_MOST_NAMED = 20


class Wanted(NamedTuple):
    path: str
    rule: str
    stamp: str
    # It returns the file's stamp, and any reason to make it again. It raises InputError for a damaged one.
    read: Callable[[str], tuple[str, str | None]]
    made_from: tuple[str, ...] = ()


class Inspection:
    def __init__(self, dag: Dag) -> None:
        self.accepted = Accepted(Path("results"))
        self._dag = dag
        self._seen, self._due, self._reasons = set[str](), set[str](), set[str]()

    def look_at(self, files: Iterable[Wanted]) -> None:
        """Each comes after those that it is made from."""
        refused = [file for file in files if file.path not in self._seen and self._must_refuse(file)]
        if refused:
            names = [file.path if len(refused) <= _MOST_NAMED else file.rule for file in refused]
            targets = shlex.join(dict.fromkeys(names))
            others = f" and {len(refused) - 1:,} more files" if refused[1:] else ""
            raise InputError(
                f"{refused[0].path}{others} came from other settings or code, and Snakemake has no notes "
                "that would replace them. If the change is harmless, accept it with --touch. Otherwise, with "
                f"any options that you gave, run: scancore run --forcerun {targets}"
            )

    def stands(self, path: str) -> bool:
        return path not in self._due and Path(path).exists()

    def make_again(self, path: str, reason: str, cause: str = "") -> None:
        if self._dag.is_touching or not self.stands(path):
            return
        self._due.add(path)
        self._dag.force(path)
        self._say_once(reason, f"{path} is made again: {reason}{cause and f' ({cause})'}")

    def _must_refuse(self, file: Wanted) -> bool:
        self._seen.add(file.path)
        follows = self._dag.is_forced(file.path, file.rule) or not self._due.isdisjoint(file.made_from)
        if not Path(file.path).exists():
            self._due.update([file.path] if follows else [])
            return False
        try:
            found, flaw = file.read(file.path)
        except InputError:
            found, flaw = file.stamp, "it is truncated, damaged or of another version"
        is_current = self.accepted.matches(found, file.stamp)
        if self._dag.is_touching:
            self.accepted.add(found, file.stamp)
            return False
        if not found and not is_current and file.rule.startswith("measure"):
            self._say_once("older", _OF_AN_OLDER_RELEASE)
        if follows or not is_current:
            self._due.add(file.path)
            return not (follows or self._dag.notices(file.path, file.stamp))
        if Path(file.path).stat().st_mtime > time.time() + _CLOCK_SKEW_S:
            raise InputError(f"{file.path} is dated in the future; set the clock right, or touch the file")
        if flaw:
            self.make_again(file.path, flaw)
        return False

    def _say_once(self, reason: str, sentence: str) -> None:
        if reason not in self._reasons:
            self._reasons.add(reason)
            say(sentence)


_OF_AN_OLDER_RELEASE = (
    "these results are from an older release, whose timed code differs. Their graphs and times will be made "
    "again, and the old records kept in results/replaced. To go on using them instead, run with --touch first"
)
