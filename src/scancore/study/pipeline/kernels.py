"""From the entries under `kernels` to variants."""

import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from scancore.formats.registry import written_format
from scancore.kernel.variant import (
    CLUSTER,
    CORE_CHECKING,
    COUNT,
    COUNTS,
    NOTHING,
    TASKS,
    TOTALS,
    Command,
    Variant,
)
from scancore.study.bench import variants
from scancore.study.bench.variants import VARIANTS
from scancore.study.pipeline.fingerprints import python_file
from scancore.study.pipeline.kernel_files import absolute
from scancore.support.errors import InputError

# Names become paths, shell words and table cells, so they hold nothing that those would interpret.
_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,59}"
_COMMAND_KEYS = ("format", "seconds", "unit", "triangles", "cores")


def variant_of(name: str, entry: Mapping[str, Any]) -> Variant:
    """`entry` has passed the schema."""
    if not re.fullmatch(_NAME, name):
        raise InputError("a name has up to 60 letters, digits and _.+-")
    if name in VARIANTS:
        raise InputError("scancore has a variant of this name; choose another")
    if ("python" in entry) == ("command" in entry):
        raise InputError("give exactly one of python and command")
    shared = {"gpu": entry.get("gpu", False), "sources": tuple(map(_expanded, entry.get("sources", [])))}
    if "build" in entry:
        shared["build"] = tuple(map(_expanded, _words(entry, "build", "[cc, tc.c, -o, tc]")))
    if "python" in entry:
        if misplaced := [key for key in _COMMAND_KEYS if key in entry]:
            raise InputError(f"{misplaced[0]} goes with command, not with python")
        return Variant(name, _expanded(entry["python"]), tasks=tuple(entry.get("tasks", TASKS)), **shared)
    command = _command(entry)
    named = variants.named_in(command.arguments)
    returns = COUNTS if "output" in named else TOTALS if command.triangles or command.cores else NOTHING
    only_cores = returns == TOTALS and not command.triangles
    if only_cores and COUNT in entry.get("tasks", []):
        raise InputError("the task count has no cores to check; give triangles or {output}")
    plausible = [CORE_CHECKING] if only_cores else [COUNT, CORE_CHECKING]
    if "eps" in named or command.cores:
        plausible.append(CLUSTER)
    tasks = tuple(entry.get("tasks", plausible))
    source = "scancore.study.bench.programs:prepared"
    return Variant(name, source, tasks=tasks, returns=returns, adapter=True, command=command, **shared)


def require_files(variant: Variant) -> None:
    """A path that leads nowhere is a mistake in the config, not a result."""
    if variant.command and not variant.build and not shutil.which(program := variant.command.arguments[0]):
        is_here = "/" not in program and Path(program).exists()
        hint = f"; for the one in this folder, write ./{program}" if is_here else ""
        raise InputError(f"{program} is not an executable file{hint}")
    if not variant.command and not python_file(variant):
        place = variant.source.rpartition(":")[0]
        raise InputError(
            f"there is no file {Path(place).absolute()}"
            if place.endswith(".py")
            else f"there is no module {place}"
        )
    for path in variant.sources:
        if not Path(path).exists():
            raise InputError(f"sources: there is no file {Path(path).absolute()}")


def require_own_program(variant: Variant, others: Iterable[Variant | None]) -> None:
    """The second of two builds would replace the program of the first."""
    if variant.build and variant.command and "/" in (program := variant.command.arguments[0]):
        for other in filter(None, others):
            is_same_program = other.command and absolute(other.command.arguments[0]) == absolute(program)
            is_made = absolute(program) in map(absolute, variant.build[1:]) or not Path(program).exists()
            if is_same_program and is_made and other.build not in ((), variant.build):
                raise InputError(f"{other.name} builds {program} in another way; give each its own program")


def _words(entry: Mapping[str, Any], key: str, example: str) -> list[str]:
    words = list(map(str, entry[key]))
    if len(words) == 1 and " " in words[0] and not Path(words[0]).exists():
        raise InputError(f"{key} runs without a shell, so give a list, such as {example}")
    return words


def _command(entry: Mapping[str, Any]) -> Command:
    program, *arguments = _words(entry, "command", '[./tc, "{graph}"]')
    if unknown := sorted(variants.named_in(arguments) - {*variants.PLACEHOLDERS}):
        known = ", ".join(f"{{{name}}}" for name in variants.PLACEHOLDERS)
        raise InputError(f"command: {{{unknown[0]}}} is unknown; choose from {known}, or double the braces")
    if "unit" in entry and "seconds" not in entry:
        raise InputError("unit goes with seconds")
    for pattern in filter(None, [*entry.get("seconds", []), entry.get("triangles"), entry.get("cores")]):
        _check_pattern(pattern)
    given = {key: entry[key] for key in _COMMAND_KEYS if key in entry}
    given["format"] = written_format(entry.get("format", "edges"))
    return Command([_expanded(program), *arguments], **given)


def _check_pattern(pattern: str) -> None:
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise InputError(f"'{pattern}' is not a regular expression: {error}") from None
    if not groups:
        raise InputError(f"'{pattern}' needs brackets around the number, as in 'Time: ([\\d.]+)'")


def _expanded(path: str) -> str:
    return str(Path(path).expanduser()) if path.startswith("~/") else path
