"""Open a graph of any supported format: a file, an archive or a folder."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO

from scancore.formats import archive, folders, recognise
from scancore.formats.compression import as_stream, naming, packing_of, unpacked
from scancore.formats.parser import Text
from scancore.formats.registry import FILE, FORMATS, MAPPED, TEXT
from scancore.formats.request import Request
from scancore.formats.stream import reread
from scancore.formats.values import ValuesNeededError
from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.files import descriptor_of, scratch_folder
from scancore.support.progress import progress


def read(path: str | Path, **options: Any) -> Graph:
    """The options are those of `Request.asked`. Messages name the flags of the command line."""
    return read_path(path, Request.asked(**options))


def read_path(given: str | Path, request: Request) -> Graph:
    path = Path(given)
    try:
        with naming(given):
            request.allowance.packed = sum(file.stat().st_size for file in folders.input_files(path))
            reader = _read_folder if path.is_dir() else _read_file
            hasty = deepcopy(request)
            hasty.values.can_wait = path.is_file() and descriptor_of(path) is None
            try:
                graph = reader(path, hasty)
            except ValuesNeededError:
                graph = reader(path, request)
            return graph.but(inputs=(path.absolute(),))
    except OSError as error:
        raise InputError(f"{error.filename or given}: {error.strerror or error}") from error


def read_store(path: Path, request: Request) -> Graph:
    graph = store.load(path, request.threads)
    graph.notes["remarks"] = request.remarks  # what was dropped on the way into it is no news
    graph = reread(graph, request)
    return graph if request.values.wanted else graph.but(weights=None)


@contextmanager
def open_text(path: Path, request: Request) -> Iterator[Text]:
    with path.open("rb") as file, unpacked(file, path.name, request.allowance) as read_bytes:
        yield Text(read_bytes)


def _refuse_several_graphs(path: Path, request: Request) -> None:
    """The Open Graph Benchmark numbers each graph from 0, and gives their sizes beside their edges."""
    if path.name == "edge.csv.gz" and (sizes := path.with_name("num-edge-list.csv.gz")).exists():
        with naming(sizes.name), open_text(sizes, request) as text:
            if text.head.split()[1:]:
                raise InputError("it lists several graphs, which use the same ids; cut out one of them")


def _read_file(path: Path, request: Request, may_be_archive: bool = True) -> Graph:
    format, name = request.format or recognise.by_path(path), path.name
    if format in ("ppscan", "bvgraph") and not (request.format and recognise.is_named_like_an_archive(path)):
        return _run(format, path, request)
    _refuse_several_graphs(path, request)
    with ExitStack() as stack:
        file, zipped = stack.enter_context(path.open("rb")), None
        if (packing := packing_of(file)) == ".zip":
            zipped = archive.open_zip(file, request.allowance)
            if zipped_format := archive.zipped_format(zipped):
                return _run(zipped_format, file, request)
            name = (not request.member and archive.only_text(zipped)) or ""
            file.seek(0)
        if name:
            read_bytes = stack.enter_context(unpacked(file, name, request.allowance))
            text = Text(_with_progress(read_bytes, name, file, stack))
            if not recognise.is_tar(text):
                return _read_content(text, name, path, bool(packing) or not file.seekable(), request)
        if not may_be_archive:
            raise InputError("this is an archive inside an archive; unpack it first")
        folder = stack.enter_context(scratch_folder())
        if zipped and not name:
            archive.unpack_zip(zipped, folder, request.allowance)
        else:
            archive.unpack_tar(text, folder, request.allowance)
        return _read_folder(folder, request, is_unpacked=True)


def _read_content(text: Text, name: str, path: Path, is_streamed: bool, request: Request) -> Graph:
    format = recognise.by_content(path, text, name, request)
    if FORMATS[format].given == TEXT:
        return _run(format, text, request)
    if FORMATS[format].given == FILE:
        with io.BytesIO(b"".join(text.pieces())) if is_streamed else path.open("rb") as file:
            return _run(format, file, request)
    if is_streamed:
        raise InputError(f"the {format} format is read in place, not packed or piped; unpack it to a file")
    return _run(format, path, request)


def _read_folder(folder: Path, request: Request, is_unpacked: bool = False) -> Graph:
    if request.member is None:
        while len(inside := [p for p in folder.iterdir() if not folders.is_hidden(p.name)]) == 1:
            if not inside[0].is_dir() or "=" in inside[0].name:
                break
            folder = inside[0]
        if request.format == "ppscan" or folders.is_ppscan(folder):
            return _run("ppscan", folder, request)
        if parts := folders.parts_of(folder):
            _note_choice(f"{len(parts)} parts", parts, folder, request)
            return _read_parts(folder, parts, request)
    names = [str(file.relative_to(folder)) for file in folders.visible_files(folder)]
    if not names:
        raise InputError(f"this is not a graph: it has no {folders.DEGREES}, and no other file")
    chosen = folders.choose_file(names, request.member)
    _note_choice(chosen, [folder / chosen], folder, request)
    with naming(chosen):
        graph = _read_file(folder / chosen, replace(request, member=None), may_be_archive=not is_unpacked)
        if is_unpacked and graph.notes["format"] in MAPPED:
            raise InputError("this format is read in place, not packed or piped; unpack it to a file")
    return graph


def _note_choice(chosen: str, files: list[Path], folder: Path, request: Request) -> None:
    if others := sorted(set(folders.visible_files(folder)) - set(files)):
        listed = ", ".join(str(file.relative_to(folder)) for file in others[:5])
        request.remark(f"read {chosen} and left {listed}{', ...' if others[5:] else ''}")


def _read_parts(folder: Path, parts: list[Path], request: Request) -> Graph:
    request = replace(request, partition_keys=tuple(folders.partition_values(parts[0], folder)))
    with parts[0].open("rb") as file:
        if parts[0].suffix == ".parquet" or file.read(4) == b"PAR1":
            return _run("parquet", folder, request)
    with naming(f"in its {len(parts)} parts, joined"):
        text = Text(as_stream(_joined(parts, request)).read)
        return _read_content(text, parts[0].name, parts[0], True, request)


def _joined(parts: list[Path], request: Request) -> Iterator[bytes]:
    """A first line that repeats the very first is left out: it is a header, or an edge that is known."""
    opening = b""
    for part in parts:
        with naming(part.name), open_text(part, request) as text:
            first = text.head[: text.head.find(b"\n") + 1]
            words = [re.findall(rb"[A-Za-z]\w*", line) for line in (first, opening)]
            if (
                len(words[0]) > 2
                and words[0] not in (words[1], words[1][1::-1] + words[1][2:])
                and sorted(words[0]) == sorted(words[1])
            ):
                raise InputError("its header has the columns in another order than the first part's")
            yield from text.blocks(len(first) if first == opening else 0)
            opening = opening or first


def _run(format: str, source: Any, request: Request) -> Graph:
    request.refuse_all_but(FORMATS[format].choices, f"read as {format}")
    graph = resolve_name(f"{__package__}.{FORMATS[format].reader}")(source, request)
    graph.notes["format"] = format
    return graph


def _with_progress(read_content: Callable, name: str, file: BinaryIO, stack: ExitStack) -> Callable:
    """The bar follows the packed bytes, and goes at the end of the file to make way for the next."""
    size, done = os.fstat(file.fileno()).st_size, 0
    bar = stack.enter_context(ExitStack())
    advance = bar.enter_context(progress(f"Reading {name}", size or None))

    def read_bytes(count: int) -> bytes:
        nonlocal done
        piece = read_content(count)
        before, done = done, file.tell() if size and not file.closed else done + len(piece)
        if piece:
            advance(done - before)
        else:
            bar.close()
        return piece

    return read_bytes
