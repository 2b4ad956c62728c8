"""Open a graph file of any supported format."""

import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from scancore.formats import bvgraph, edge_list, matrix_market, metis, ppscan, recognise
from scancore.formats.compression import Unpacked
from scancore.formats.names import ALIASES
from scancore.formats.request import Request
from scancore.formats.sample import SEPARATORS
from scancore.formats.text import Text
from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.support.errors import InputError, OutOfMemoryError
from scancore.support.parallel import thread_count
from scancore.support.progress import progress


def _read_parquet(path: Path, request: Request) -> Graph:
    from scancore.formats import parquet  # pyarrow is slow to import

    return parquet.read(path, request)


_TEXT_READERS: dict[str, Callable[[Text, Request], Graph]] = {
    "edges": edge_list.read,
    "mtx": matrix_market.read,
    "metis": metis.read,
}
_PATH_READERS: dict[str, Callable[[Path, Request], Graph]] = {
    "parquet": _read_parquet,
    "ppscan": ppscan.read,
    "bvgraph": bvgraph.read,
    "store": lambda path, request: store.load(path, request.threads),
}
_EDGE_OPTIONS: dict[str, dict] = {
    "header": {"header": True},
    "no-header": {"header": False},
    "names": {"names": True},
    **{name: {"separator": mark} for name, mark in SEPARATORS.items()},
}


def read(
    path: str | Path,
    format: str | None = None,
    columns: str | None = None,
    forward_arcs_only: bool = False,
    threads: int | None = None,
) -> Graph:
    """Read a graph, whose format is recognised unless it is given.

    `columns` picks a table's two ends, such as "from,to" or "2,3". With `forward_arcs_only`, arcs from a
    larger to a smaller id are dropped instead of symmetrised. The graph's notes say what was dropped.
    """
    format, request = _parse_format(format, Request(thread_count(threads), forward_arcs_only, _pair(columns)))
    try:
        return _read(Path(path), format, request)
    except (InputError, OutOfMemoryError) as error:
        raise type(error)(f"{path}: {str(error).removeprefix(f'{Path(path)}: ')}") from None
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror or error}") from error


def _read(path: Path, format: str | None, request: Request) -> Graph:
    format = format or recognise.by_path(path)
    if format in _PATH_READERS:
        return _run(_PATH_READERS, format, path, request)
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        content = Unpacked(file, path.name, stack)
        text = Text(_with_progress(content, file, stack))
        recognise.refuse_other_content(text, format is not None)
        format = format or recognise.by_content(path, text, content.name)
        if format in _TEXT_READERS:
            recognise.refuse_binary(text)
            return _run(_TEXT_READERS, format, text, request)
        if content.kind or not file.seekable():
            raise InputError(
                f"the {format} format is read in place, not packed or piped; unpack it to a file"
            )
    return _run(_PATH_READERS, format, path, request)


def _run(readers: dict, format: str, source: Path | Text, request: Request) -> Graph:
    if request.columns and format not in ("edges", "parquet"):
        raise InputError(f"--columns is for edge lists and Parquet, and this is read as {format}")
    graph = readers[format](source, request)
    graph.notes["format"] = format
    if format == "store":  # what was dropped on the way into it is no news
        graph.notes.pop("remarks", None)
    return graph


def _with_progress(content: Unpacked, file: BinaryIO, stack: ExitStack) -> Callable[[int], bytes]:
    """The bar follows the packed bytes, and goes at the end of the file to make way for the next."""
    size, done = os.fstat(file.fileno()).st_size, 0
    bar = stack.enter_context(ExitStack())
    advance = bar.enter_context(progress(f"Reading {content.name}", size or None))

    def read_bytes(count: int) -> bytes:
        nonlocal done
        piece = content.read(count)
        before, done = done, file.tell() if size and not file.closed else done + len(piece)
        if piece:
            advance(done - before)
        else:
            bar.close()
        return piece

    return read_bytes


def _parse_format(format: str | None, request: Request) -> tuple[str | None, Request]:
    if format is None:
        return None, request
    name = ALIASES.get(format.lower(), format.lower())
    if name in _TEXT_READERS or name in _PATH_READERS:
        return name, request
    option = f"-({'|'.join(_EDGE_OPTIONS)})"
    if not re.fullmatch(f"edges({option})+", name):
        raise InputError(
            f"unknown format {format!r}; choose one of {', '.join([*_TEXT_READERS, *_PATH_READERS])}, "
            f"or edges followed by any of -{', -'.join(_EDGE_OPTIONS)}"
        )
    for found in re.findall(option, name):
        request = replace(request, **_EDGE_OPTIONS[found])
    return "edges", request


def _pair(columns: str | None) -> tuple[str, str] | None:
    if columns is None:
        return None
    names = [str(name).strip() for name in (columns.split(",") if isinstance(columns, str) else columns)]
    if len(names) != 2 or not all(names):
        raise InputError(f"--columns takes two names or numbers, such as from,to or 2,3, not {columns!r}")
    return names[0], names[1]
