"""Open a graph of any supported format: a file, an archive or a folder."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO

from scancore.formats import archive, folders, recognise
from scancore.formats.compression import Pieces, Unpacked, packing_of
from scancore.formats.parser import Text
from scancore.formats.registry import FILE, FORMATS, MAPPED, TEXT
from scancore.formats.request import Request
from scancore.formats.stream import reread
from scancore.formats.values import ValuesNeededError
from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.support.errors import InputError, OutOfMemoryError
from scancore.support.files import descriptor_of, scratch_folder
from scancore.support.progress import progress


def read(path: str | Path, **options: Any) -> Graph:
    """The options are those of `Request.asked`. Messages name the flags of the command line."""
    return read_path(path, Request.asked(**options))


def read_path(path: str | Path, request: Request) -> Graph:
    try:
        with _naming(path):
            request.allowance.packed = sum(file.stat().st_size for file in folders.input_files(Path(path)))
            reader = _read_folder if Path(path).is_dir() else _read_file
            try:
                values = replace(
                    request.values, can_wait=Path(path).is_file() and descriptor_of(path) is None
                )
                graph = reader(
                    Path(path), replace(request, allowance=replace(request.allowance), values=values)
                )
            except ValuesNeededError:
                graph = reader(Path(path), request)
            return graph.but(inputs=(Path(path).absolute(),))
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror or error}") from error


def read_store(path: Path, request: Request) -> Graph:
    graph = store.load(path, request.threads)
    graph.notes.pop("remarks", None)  # what was dropped on the way into it is no news
    graph = reread(graph, request.values)
    return graph if request.values.wanted else graph.but(weights=None)


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (InputError, OutOfMemoryError) as error:
        raise type(error)(f"{path}: {str(error).removeprefix(f'{Path(path)}: ')}") from None


def _read_file(path: Path, request: Request, may_be_archive: bool = True) -> Graph:
    format, name = request.format or recognise.by_path(path), path.name
    if format in ("ppscan", "bvgraph") and not (request.format and recognise.is_named_like_an_archive(path)):
        return _run(format, path, request)
    folders.refuse_several_graphs(path)
    with ExitStack() as stack:
        file, zipped = stack.enter_context(path.open("rb")), None
        if packing_of(file) == ".zip":
            zipped = archive.open_zip(file, request.allowance)
            if zipped_format := archive.zipped_format(zipped):
                return _run(zipped_format, file, request)
            name = (not request.member and archive.only_text(zipped)) or ""
            file.seek(0)
        if name:
            content = Unpacked(file, name, request.allowance, stack)
            text = Text(_with_progress(content, file, stack))
            if not recognise.is_tar(text):
                return _read_content(text, name, path, bool(content.kind) or not file.seekable(), request)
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
            others = sorted(set(folders.visible_files(folder)) - set(parts))
            graph = _read_parts(folder, parts, request)
            return _noting(graph, f"{len(parts)} parts", [str(file.relative_to(folder)) for file in others])
    names = [str(file.relative_to(folder)) for file in folders.visible_files(folder)]
    if not names:
        raise InputError(f"this is not a graph: it has no {folders.DEGREES}, and no other file")
    chosen = folders.choose_file(names, request.member)
    with _naming(chosen):
        graph = _read_file(folder / chosen, replace(request, member=None), may_be_archive=not is_unpacked)
        if is_unpacked and graph.notes["format"] in MAPPED:
            raise InputError("this format is read in place, not packed or piped; unpack it to a file")
    return _noting(graph, chosen, [name for name in names if name != chosen])


def _noting(graph: Graph, chosen: str, others: list[str]) -> Graph:
    if others:
        listed = ", ".join(others[:5]) + (", ..." if len(others) > 5 else "")
        graph.notes["remarks"] = [f"read {chosen} and left {listed}", *graph.notes.get("remarks", [])]
    return graph


def _read_parts(folder: Path, parts: list[Path], request: Request) -> Graph:
    request = replace(request, partition_keys=tuple(folders.partition_values(parts[0], folder)))
    with parts[0].open("rb") as file:
        if parts[0].suffix == ".parquet" or file.read(4) == b"PAR1":
            return _run("parquet", folder, request)
    with _naming(f"in its {len(parts)} parts, joined"):
        text = Text(io.BufferedReader(Pieces(_joined(parts, request))).read)
        return _read_content(text, parts[0].name, parts[0], True, request)


def _joined(parts: list[Path], request: Request) -> Iterator[bytes]:
    """A first line that repeats the very first is left out: it is a header, or an edge that is known."""
    opening = b""
    for part in parts:
        with ExitStack() as stack, _naming(part.name):
            content = Unpacked(stack.enter_context(part.open("rb")), part.name, request.allowance, stack)
            text = Text(content.read)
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
