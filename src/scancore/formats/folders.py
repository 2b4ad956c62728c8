"""Which files make up a graph, given a path. This loads no numba, so the Snakefile can ask."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from scancore.formats.registry import BY_SUFFIX, split_suffix
from scancore.support.errors import InputError

DEGREES, NEIGHBOURS = "b_degree.bin", "b_adj.bin"  # a ppSCAN folder

_PART = re.compile(r"part[-_](\w-)?\d.*|\d{6}_\d+(\..*)?")
_NO_GRAPH = re.compile(
    r"(?i)(read[ _]?me|notes|about|licen[cs]e|copying|citation|change_?log|meta|ent|rel)([-._].*)?"
    r"|.*\.(md|html?|pdf|png|jpe?g|svg|docx?|bib|json|ya?ml|py|r|properties|offsets|obl|ef|md5sums)"
)
_VERTICES = re.compile(
    r"(?i)(.*[-._ ])?(nodes?|nodelist|vertices|labels?|features?|gprops|attributes)(\.\w+)*"
)
_EDGES = re.compile(r"out\..*|.*_A\.txt|(?i:.*(edges?|edge_?list|links|relationships)(?![a-z]).*)")


def input_files(path: Path) -> list[Path]:
    """Every file that reading `path` may open."""
    if not path.is_dir():
        if path.name in (DEGREES, NEIGHBOURS):
            return input_files(path.parent)
        is_pair = path.suffix.lower() in (".graph", ".properties") or not path.exists()
        files = [path, *(companion(path, suffix) for suffix in (".graph", ".properties") if is_pair)]
    else:
        files = [path / NEIGHBOURS, path / DEGREES] if is_ppscan(path) else visible_files(path)
    return [file for file in dict.fromkeys(files) if file.is_file()]


def companion(path: Path, suffix: str) -> Path:
    """A BVGraph may be named by either of its files, or by their common stem."""
    is_part = path.suffix.lower() in (".graph", ".properties")
    if path.suffix.lower() == suffix:
        return path
    return path.with_suffix(suffix) if is_part else path.with_name(path.name + suffix)


def refuse_as_output(path: str | Path, inputs: Iterable[Path]) -> None:
    for source in inputs:
        if Path(path).is_file() and any(map(Path(path).samefile, input_files(source))):
            raise InputError(f"cannot write {path}: it is also the input, or a part of it")
        # Any new file would join that graph. ppSCAN itself keeps its results beside its two files.
        if (
            source.is_dir()
            and not is_ppscan(source)
            and Path(path).resolve().is_relative_to(source.resolve())
        ):
            raise InputError(f"cannot write {path}: it lies in the folder that is also the input")


def is_ppscan(folder: Path) -> bool:
    return (folder / DEGREES).exists() or (folder / NEIGHBOURS).exists()


def is_hidden(name: str) -> bool:
    """As are Spark's _SUCCESS and checksums, and what macOS adds."""
    return any(part.startswith((".", "_")) and "=" not in part for part in Path(name).parts)


def visible_files(folder: Path) -> list[Path]:
    found = (file for file in folder.rglob("*") if not is_hidden(str(file.relative_to(folder))))
    return sorted(file for file in found if file.is_file())


def parts_of(folder: Path) -> list[Path]:
    """The files that are parts of one table, as Spark, Hive and pyarrow write them."""
    files = visible_files(folder)
    parts = [file for file in files if file.suffix == ".parquet"]
    if any(_VERTICES.fullmatch(file.name) for file in parts):  # tables of their own, and no parts of one
        return []
    parts = parts or [file for file in files if _PART.fullmatch(file.name)]
    if parts and (folder / "_temporary").exists():
        raise InputError("the folder holds _temporary, so the job that writes it has not finished")
    if parts and any((folder / name).exists() for name in ("_delta_log", ".hoodie")):
        raise InputError("a Delta Lake or Hudi table also holds deleted rows; export it as plain Parquet")
    return parts


def partition_values(part: Path, folder: Path) -> dict[str, str]:
    """What the subfolders named key=value say of a part's rows."""
    pairs = (name.partition("=") for name in part.relative_to(folder).parts[:-1] if "=" in name)
    return {unquote(key): unquote(value) for key, _, value in pairs}


def choose_file(names: list[str], member: str | None, things: str = "files") -> str:
    """The one file that is the graph: not a readme or a table of vertices, and else named like a graph."""
    if member is None:
        names = [name for name in names if not _NO_GRAPH.fullmatch(Path(name).name)] or names
        names = [name for name in names if not _VERTICES.fullmatch(Path(name).name)] or names
        names = [name for name in names if _is_named_like_a_graph(Path(name).name)] or names
    return choose_member(names, member, things)


def choose_member(names: list[str], member: str | None, things: str) -> str:
    """The one that was asked for, or the only one."""
    matches = [name for name in names if member in (None, name)]
    matches = matches or [name for name in names if Path(name).name.casefold() == str(member).casefold()]
    if len(matches) == 1:
        return matches[0]
    listed = ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
    if member is not None:
        raise InputError(f"--member {member!r} must name one of these {things}: {listed}")
    if not names:
        raise InputError(f"this is not a graph: it holds no {things} that could be one")
    raise InputError(
        f"it holds {len(names)} {things} that could be the graph: {listed}; pick one with --member"
    )


def _is_named_like_a_graph(name: str) -> bool:
    return bool(_EDGES.fullmatch(name)) or BY_SUFFIX.get(split_suffix(name)[0], "edges") not in (
        "edges",
        "xlsx",
    )
