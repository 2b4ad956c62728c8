"""Digests of the code and of the user's files that an output is made from."""

import json
import os
from dataclasses import asdict
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import cast

from scancore.formats.folders import input_files, is_ppscan
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNTS, WITHOUT_RULE, Variant
from scancore.study.bench.kernel_files import is_compiled, is_installed, made_from
from scancore.study.bench.machine import versions
from scancore.support.source_digest import PACKAGE, digest_of, imported_files, module_file, source_digest

# Imported by timed code, but unable to change a time. An edit there must not cost days of measurements.
_UNTIMED = (
    *("cuda.discovery", "cuda.emulator", "formats", "graph", "scan.recounting", "scan.registry", "study"),
    *(f"kernel.{name}" for name in ("assignment", "contract", "details", "rule", "variant")),
    *(f"support.{name}" for name in ("addresses", "errors", "files", "memory", "progress", "source_digest")),
)
# What turns counts into the answer of each task, unless the kernel does.
_FINISHING = {CORE_CHECKING: ["scancore.scan.core_checking"], CLUSTER: ["scancore.scan.from_counts"]}
_LARGEST_HASHED_FILE = 1 << 26


def of_variant(variant: Variant, task: str, over_mpi: bool) -> str:
    """Of the code that runs on the clock, and of the variant's own files and command."""
    shipped = variant.ours or variant.adapter
    files = timed_files(variant, task, over_mpi)
    parts = [source_digest(files)]
    for file in made_from(variant):
        parts.append(source_digest(_python_sources(file)) if file.suffix == ".py" else of_input(str(file)))
    if variant.library:
        parts.append(versions().get(variant.library[1], ""))
    function = variant.source.rpartition(":")[2]  # its module may move
    parts.append(
        json.dumps(
            [
                function if shipped else variant.source,
                variant.command and asdict(variant.command),
                variant.params,
            ]
        )
    )
    return digest_of(part.encode() for part in (*parts, *variant.build))


def timed_files(variant: Variant, task: str, over_mpi: bool) -> list[Path]:
    """A program runs none of scancore's code."""
    if variant.command:
        return []

    def follows(module: str) -> bool:
        return _is_timed(module) and (task == CLUSTER or module != "scancore.scan.roles")

    if not (variant.ours or variant.adapter):
        own = _python_sources(python_file(variant), variant.source)
    else:
        own = imported_files([cast(Path, python_file(variant))], follows=follows)
    modules = ["scancore.cpu.forward", *_FINISHING.get(task, [])] if variant.returns == COUNTS else []
    if over_mpi:
        modules.append("scancore.mpi.counting")
    elif variant.scan and task not in WITHOUT_RULE:
        modules = [variant.scan.partition(":")[0]]
    if variant.balances:
        modules.append("scancore.cuda.driver")
    return sorted({*own, *imported_files(filter(None, map(module_file, modules)), follows=follows)})


@cache
def of_modules(*modules: str) -> str:
    """Of scancore modules, any templates beside them, and all that they import."""
    roots = [cast(Path, module_file(f"scancore.{module}")) for module in modules]
    templates = sorted({path for root in roots for path in root.parent.glob("templates/*")})
    return digest_of([source_digest(imported_files(roots)).encode(), *map(Path.read_bytes, templates)])


@cache
def of_input(name: str) -> str:
    """Of a user's file or folder. It sees a change that keeps, or turns back, the modification time."""
    files = input_files(Path(name))
    # The names of parts matter too, since a subfolder's may hold a column.
    has_parts = Path(name).is_dir() and not is_ppscan(Path(name))
    names = [os.fsencode(file.relative_to(name)) for file in files if has_parts]
    is_small = sum(file.stat().st_size for file in files) <= _LARGEST_HASHED_FILE or not has_parts
    return digest_of(chain(names, (_stamp(file, is_small) for file in files)))


def python_file(variant: Variant) -> Path | None:
    """Where the variant's function lies. Nothing is imported."""
    place = variant.source.rpartition(":")[0]
    if place.endswith(".py"):
        return Path(place).absolute() if Path(place).is_file() else None
    return module_file(place, [_home_of(place)])


def is_one_pass(variant: Variant) -> bool:
    """Whether a user's code builds on `PublishedVariant`. Importing it to find out would run it."""
    return module_file("scancore.cuda.published") in _python_sources(python_file(variant), variant.source)


def own_files(variant: Variant) -> list[Path]:
    """The files of a variant that are no part of scancore."""
    programs = made_from(variant)
    imported = [file for script in programs if script.suffix == ".py" for file in _python_sources(script)]
    files = [*_python_sources(python_file(variant), variant.source), *programs, *imported]
    return sorted({file.absolute() for file in files if not file.is_relative_to(PACKAGE)})


def own_sources(variant: Variant) -> list[Path]:
    """Of those, what is neither compiled nor installed."""
    files = [] if variant.ours else own_files(variant)
    return [file for file in files if not (is_installed(file) or is_compiled(file))]


def _is_timed(module: str) -> bool:
    return not f"{module}.".startswith(tuple(f"scancore.{name}." for name in _UNTIMED))


def _python_sources(file: Path | None, source: str = ".py:") -> list[Path]:
    """A file and what it imports from beside it. In an installed package, only that package is followed."""
    if file is None:
        return []
    place = source.rpartition(":")[0]
    folder = file.absolute().parent if place.endswith(".py") else _home_of(place)
    is_package = not place.endswith(".py") and folder != Path.cwd()
    packages = ("scancore", place.split(".")[0])
    return imported_files(
        [file.absolute()],
        [folder],
        lambda module: _is_timed(module) and (not is_package or module.split(".")[0] in packages),
    )


def _home_of(module: str) -> Path:
    """The folder from which a module is imported."""
    top = module.split(".")[0]
    spec = None if module_file(module, [Path.cwd()]) and top != "scancore" else find_spec(top)
    places = [*(spec.submodule_search_locations or filter(None, [spec.origin]))] if spec else []
    return Path(places[0]).parent if places else Path.cwd()


def _stamp(file: Path, may_hash: bool) -> bytes:
    status = file.stat()
    if may_hash and status.st_size <= _LARGEST_HASHED_FILE:
        return file.read_bytes()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
