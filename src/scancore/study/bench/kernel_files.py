"""The files that a user's program is made from, and those that its build makes."""

import os
import shutil
import site
import sysconfig
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from scancore.kernel.variant import Variant

BUILD = "results/builds/{build}.build"
ADDED = "results/builds/{build}.added"  # no output, since those are removed before a job runs again
ADDED_HEADING = b"# files that the build added, format 1\n"

_SCRIPT_SUFFIXES = (".py", ".sh", ".jl", ".r", ".pl", ".rb", ".js", ".jar")
_COMPILED_SUFFIXES = (
    *(".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".cuh"),
    *(".f", ".f90", ".go", ".pyx", ".rs", ".zig"),
)


def made_from(variant: Variant) -> list[Path]:
    """With a build, what it makes is left out: that need not exist yet, and follows from the rest."""
    files = named_files(variant)
    if not variant.build:
        return files
    products = built_files()
    if variant.command:
        products |= {absolute(variant.command.arguments[0])} & set(map(absolute, variant.build[1:]))
    return [file for file in files if absolute(file) not in products and not is_compiled(file)]


def named_files(variant: Variant) -> list[Path]:
    """Those that exist, of the command, the build and `sources`."""
    files = [*_in_command(variant.command.arguments if variant.command else []), *_in_command(variant.build)]
    files += [Path(word) for word in variant.build if word.lower().endswith(_COMPILED_SUFFIXES)]
    for source in map(Path, variant.sources):
        files += sorted(_inside(source)) if source.is_dir() else [source]
    return [file for file in dict.fromkeys(files) if os.path.isfile(file)]  # noqa: PTH113


def executed(variant: Variant) -> list[Path]:
    """The user's own programs, scripts and libraries that the variant names one by one."""
    files = _in_command(variant.command.arguments if variant.command else [])
    files += [file for file in map(Path, variant.sources) if file.is_file() and is_compiled(file)]
    return [file for file in files if file.is_file() and not is_installed(file)]


def built_files() -> set[Path]:
    """What any build has added to the files that its kernels name."""
    files = set[Path]()
    for path in Path().glob(ADDED.format(build="*")):
        listing = os.fsdecode(path.read_bytes().removeprefix(ADDED_HEADING))
        files.update(map(absolute, listing.splitlines()))
    return files


def why_outdated(variant: Variant) -> str | None:
    """Whether code in a compiled language is newer than every binary that could hold it."""
    files = named_files(variant)
    binaries = [file for file in executed(variant) if is_compiled(file)]
    code = [file for file in files if file.suffix.lower() in _COMPILED_SUFFIXES]
    if not (binaries and code):
        return None
    binary, source = (max(group, key=lambda file: file.stat().st_mtime_ns) for group in (binaries, code))
    if binary.stat().st_mtime_ns >= source.stat().st_mtime_ns:
        return None
    cause = ", which is dated in the future" if source.stat().st_mtime > time.time() else ""
    return f"{binary} is older than {source}{cause}"


def is_compiled(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(8).startswith((b"\x7fELF", b"!<arch>\n"))  # a program, an object or a library


def is_installed(file: Path) -> bool:
    """A tool on the PATH, or part of a Python package that is installed."""
    tools = set(map(absolute, os.get_exec_path())) - {Path.cwd()}
    packages = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
    return absolute(file).parent in tools or any(map(absolute(file).is_relative_to, packages))


def absolute(path: str | Path) -> Path:
    """Without `..`, and without following links."""
    return Path(os.path.normpath(Path(path).absolute()))


def _in_command(words: Sequence[str]) -> list[Path]:
    """The program, and the scripts and programs among its arguments. Another argument may be its own log."""
    if not words:
        return []
    scripts = (
        word for word in words[1:] if os.access(word, os.X_OK) or word.lower().endswith(_SCRIPT_SUFFIXES)
    )
    # Path.is_file fails on a long argument.
    return [Path(shutil.which(words[0]) or words[0]), *map(Path, filter(os.path.isfile, scripts))]


def _inside(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [
            name
            for name in subfolders
            if name[0] != "."
            and name != "__pycache__"
            and absolute(Path(folder, name)) != absolute("results")
        ]
        yield from (Path(folder, name) for name in names if name[0] != ".")
