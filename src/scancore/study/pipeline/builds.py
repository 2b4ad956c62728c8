"""Run a kernel's `build`, and note what came of it. Kernels with one build command share one build."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from scancore.kernel.variant import Variant
from scancore.study.bench.fingerprints import of_input
from scancore.study.bench.kernel_files import (
    ADDED,
    ADDED_HEADING,
    BUILD,
    executed,
    named_files,
    why_outdated,
)
from scancore.study.bench.machine import ending, last_words
from scancore.study.bench.record import FAILED, UNAVAILABLE
from scancore.support.addresses import without_secrets
from scancore.support.errors import InputError
from scancore.support.files import write_text
from scancore.support.source_digest import digest_of

FORMAT_VERSION = 1
LIMIT_MINUTES = 60
_ABSENT = "is not installed here"


def paths_of(variant: Variant) -> list[str]:
    """Empty if it has no build."""
    return [BUILD.format(build=digest_of([json.dumps(variant.build).encode()]))] if variant.build else []


def build(variants: Sequence[Variant], output: Path, stamp: str) -> str:
    """Return why it failed, if it did. That marks the kernels' cells, and is no failure of the job."""
    before = {file for variant in variants for file in named_files(variant)}
    failure = _run(variants[0].build) or next(filter(None, map(_lack, variants)), "")
    added = {file for variant in variants for file in named_files(variant)} - before
    with Path(ADDED.format(build=output.stem)).open("ab") as listing:
        if not listing.tell():
            listing.write(ADDED_HEADING)
        listing.writelines(bytes(file) + b"\n" for file in sorted(added))
    programs = {str(file): of_input(str(file)) for variant in variants for file in executed(variant)}
    outcome = {"format_version": FORMAT_VERSION, "failure": without_secrets(failure), "programs": programs}
    write_text(output, json.dumps(outcome | {"stamp": stamp}))
    return failure


def why_unfit(path: str) -> tuple[str, str] | None:
    """The status and the message, if the kernels of this build must not be run now."""
    outcome = json.loads(Path(path).read_bytes())
    if outcome["failure"].endswith(_ABSENT):
        return UNAVAILABLE, f"it was not built: {outcome['failure']}"
    reason = f"its build failed: {outcome['failure']}" if outcome["failure"] else _change(outcome["programs"])
    return (FAILED, reason) if reason else None


def inspect(retry: bool, path: str) -> tuple[str, str | None]:
    """Its stamp, and any reason to build again."""
    try:
        outcome = json.loads(Path(path).read_bytes())
    except ValueError:
        raise InputError(f"{path} is damaged") from None
    failure, stamp = outcome["failure"], outcome.get("stamp", "")
    if failure.endswith(_ABSENT) and shutil.which(compiler := failure.removesuffix(f" {_ABSENT}")):
        return stamp, f"{compiler} is installed now"
    return stamp, "it failed" if retry and failure else _change(outcome["programs"])


def _change(programs: dict[str, str]) -> str | None:
    for name, digest in programs.items():
        if not Path(name).is_file() or of_input(name) != digest:
            return f"{name} is not as the build left it"
    return None


def _run(command: Sequence[str]) -> str:
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    try:
        done = subprocess.run(command, **streams, timeout=60 * LIMIT_MINUTES, check=False)  # type: ignore[call-overload]
    except subprocess.TimeoutExpired:
        return f"{command[0]} took over {LIMIT_MINUTES} minutes"
    except FileNotFoundError:
        return f"{command[0]} {_ABSENT}"
    except OSError as error:
        return f"{command[0]} cannot be run: {error.strerror}"
    print(printed := without_secrets(done.stdout.decode(errors="replace")))
    return f"{command[0]} {ending(done.returncode)}{last_words(printed)}" if done.returncode else ""


def _lack(variant: Variant) -> str | None:
    if variant.command and not shutil.which(program := variant.command.arguments[0]):
        return f"it left no executable file {program}"
    return (outdated := why_outdated(variant)) and f"{outdated}, so it was not compiled again"
