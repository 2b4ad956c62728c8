"""From the entries under `kernels` to variants."""

import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from scancore.formats.registry import written_format
from scancore.kernel.params import as_text, combinations
from scancore.kernel.variant import (
    CLUSTER,
    CORE_CHECKING,
    COUNT,
    COUNTS,
    NOTHING,
    TOTALS,
    TRIANGLES,
    WITHOUT_RULE,
    Command,
    Variant,
)
from scancore.scan.registry import KERNELS
from scancore.study.bench.fingerprints import is_one_pass, python_file
from scancore.study.bench.kernel_files import absolute
from scancore.study.bench.variants import PLACEHOLDERS, VARIANTS, filled, named_in
from scancore.support.errors import InputError

# Names become paths, shell words and table cells, so they hold nothing that those would interpret.
_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,59}"
_COMMAND_KEYS = ("format", "seconds", "kernel_seconds", "unit", "triangles", "cores")
_KEYS_OF_KIND = {
    "python": ("gpu", "sources", "build"),
    "command": ("gpu", "sources", "build", *_COMMAND_KEYS),
    "variant": (),
}


def shipped_variants(ppscan: str | None) -> dict[str, Variant]:
    return VARIANTS | {"ppscan": replace(VARIANTS["ppscan"], command=Command([ppscan]) if ppscan else None)}


def variant_named(name: str, entry: list[Any] | None) -> Variant:
    """`entry` is a name and what the config has under it: in `kernels`, or for ppscan its path."""
    if entry and name != "ppscan":
        known = {variant.name: variant for variant in variants_of(*entry)}
    else:
        known = shipped_variants(entry[1] if entry else None)
    if name not in known:
        raise InputError(f"unknown variant {name!r}; choose one of {', '.join(known)}")
    return known[name]


def variants_of(name: str, entry: Mapping[str, Any]) -> list[Variant]:
    """One for each combination of the entry's parameters. `entry` has passed the schema."""
    if not re.fullmatch(_NAME, name):
        raise InputError("a name has up to 60 letters, digits and _.+-")
    if name in VARIANTS:
        raise InputError("scancore has a variant of this name; choose another")
    kinds = entry.keys() & _KEYS_OF_KIND.keys()
    if len(kinds) != 1:
        raise InputError("give exactly one of python, command and variant")
    (kind,) = kinds
    if misplaced := sorted(entry.keys() - {kind, "params", "tasks", *_KEYS_OF_KIND[kind]}):
        raise InputError(f"{misplaced[0]} does not go with {kind}")
    grid = entry.get("params", {})
    if taken := grid.keys() & PLACEHOLDERS:
        raise InputError(f"params: {{{min(taken)}}} is a placeholder already; choose another name")
    variant = {"python": _function, "command": _program, "variant": _shipped}[kind](name, entry)
    variant = replace(
        variant,
        gpu=entry.get("gpu", variant.gpu),
        tasks=tuple(entry.get("tasks", variant.tasks)),
        sources=tuple(map(_expanded, entry.get("sources", []))),
        build=tuple(map(_expanded, _words(entry, "build", "[cc, tc.c, -o, tc]"))),
    )
    if variant.command and (unused := grid.keys() - named_in([*variant.command.arguments, *variant.build])):
        raise InputError(f"params: neither command nor build has {{{min(unused)}}}")
    return list(map(_with_params_filled_in, combinations(variant, grid)))


def _function(name: str, entry: Mapping[str, Any]) -> Variant:
    variant = Variant(name, _expanded(entry["python"]))
    return replace(variant, gpu=True, balances=True) if is_one_pass(variant) else variant


def _program(name: str, entry: Mapping[str, Any]) -> Variant:
    command = _command(entry)
    named = named_in(command.arguments)
    returns = COUNTS if "output" in named else TOTALS if command.triangles or command.cores else NOTHING
    only_cores = returns == TOTALS and not command.triangles
    if only_cores and (unchecked := set(WITHOUT_RULE).intersection(entry.get("tasks", []))):
        raise InputError(f"the task {min(unchecked)} has no cores to check; give triangles or {{output}}")
    tasks = [CORE_CHECKING] if only_cores else [COUNT, CORE_CHECKING, TRIANGLES]
    if returns == TOTALS and not command.cores:
        tasks = [TRIANGLES]
    elif "eps" in named or command.cores:
        tasks.append(CLUSTER)
    source = "scancore.study.bench.programs:prepared"
    return Variant(name, source, tasks=tuple(tasks), returns=returns, adapter=True, command=command)


def _shipped(name: str, entry: Mapping[str, Any]) -> Variant:
    """Like any entry, it runs in one process."""
    if entry["variant"] not in KERNELS:
        raise InputError(
            f"variant: {entry['variant']!r} is no kernel of scancore; choose from {', '.join(KERNELS)}"
        )
    return replace(KERNELS[entry["variant"]], name=name, edge_owner=None)


def _with_params_filled_in(variant: Variant) -> Variant:
    values = {name: as_text(value) for name, value in variant.params.items()}
    command = variant.command and replace(
        variant.command, arguments=filled(variant.command.arguments, values, is_final=False)
    )
    return replace(variant, command=command, build=tuple(filled(variant.build, values, is_final=False)))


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


def require_own_program(variant: Variant, built: Iterable[Variant]) -> None:
    """The second of two builds would replace the program of the first."""
    if not (variant.build and variant.command and "/" in (program := variant.command.arguments[0])):
        return
    path = absolute(program)
    is_made = path in map(absolute, variant.build[1:]) or not Path(program).exists()
    for other in built if is_made else ():
        is_same = other.command and absolute(other.command.arguments[0]) == path
        if is_same and other.build != variant.build:
            raise InputError(f"{other.name} builds {program} in another way; give each its own program")


def _words(entry: Mapping[str, Any], key: str, example: str) -> list[str]:
    words = list(map(str, entry.get(key, [])))
    if len(words) == 1 and " " in words[0] and not Path(words[0]).exists():
        raise InputError(f"{key} runs without a shell, so give a list, such as {example}")
    return words


def _command(entry: Mapping[str, Any]) -> Command:
    program, *arguments = _words(entry, "command", '[./tc, "{graph}"]')
    placeholders = [*PLACEHOLDERS, *entry.get("params", {})]
    if unknown := sorted(named_in(arguments) - {*placeholders}):
        known = ", ".join(f"{{{name}}}" for name in placeholders)
        raise InputError(f"command: {{{unknown[0]}}} is unknown; choose from {known}, or double the braces")
    if "unit" in entry and not entry.keys() & {"seconds", "kernel_seconds"}:
        raise InputError("unit goes with seconds")
    times = [*entry.get("seconds", []), *entry.get("kernel_seconds", [])]
    for pattern in filter(None, [*times, entry.get("triangles"), entry.get("cores")]):
        _check_pattern(pattern)
    given = {key: entry[key] for key in _COMMAND_KEYS if key in entry}
    given["format"] = _input_format(entry.get("format", "edges"))
    return Command([_expanded(program), *arguments], **given)


def _input_format(name: str) -> str:
    """Those of `scancore convert`, and the two that the field's benchmark programs read."""
    if name.lower() in ("el", "metis"):
        return name.lower()
    try:
        return written_format(name)
    except InputError as error:
        raise InputError(f"{error}, el, metis") from None


def _check_pattern(pattern: str) -> None:
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise InputError(f"'{pattern}' is not a regular expression: {error}") from None
    if not groups:
        raise InputError(f"'{pattern}' needs brackets around the number, as in 'Time: ([\\d.]+)'")


def _expanded(path: str) -> str:
    return str(Path(path).expanduser()) if path.startswith("~/") else path
