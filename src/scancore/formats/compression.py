"""Compressed streams: recognised by their first bytes when read, and by their suffix when written."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scancore.formats.registry import split_suffix
from scancore.support.errors import InputError, OutOfMemoryError
from scancore.support.files import atomic_output

_MAGIC = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh\d(1AY&SY|\x17rE8P\x90)",
    ".xz": rb"\xfd7zXZ\x00",
    ".zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    ".zip": rb"PK(\x03\x04|\x05\x06)",
}
_PACKED_BYTES = 1 << 16
_UNPACKED_BYTES = 1 << 20
RATIO = 200
FREE_BYTES = 64 << 20


@dataclass
class Allowance:
    """One for each reading, so that packed files inside an archive share it."""

    packed: int = 0
    unpacked: int = 0

    def spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > max(FREE_BYTES, RATIO * self.packed):
            raise InputError(
                f"the data expands to more than {RATIO} times its size, which is the limit; "
                "if that is right, unpack it first"
            )


def packing_of(file: io.BufferedReader) -> str:
    start = file.peek(16)
    return next((kind for kind, magic in _MAGIC.items() if re.match(magic, start)), "")


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Start a message with the name of the file that it is about."""
    try:
        yield
    except (InputError, OutOfMemoryError) as error:
        raise type(error)(f"{path}: {str(error).removeprefix(f'{Path(path)}: ')}") from None


@contextmanager
def naming_damage(kind: str) -> Iterator[None]:
    """Around a library's reader. On damaged data, those raise errors of nearly any type."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"the {kind} data is truncated or corrupt ({cause})") from None


def as_stream(pieces: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Pieces(pieces))


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._left = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(filter(None, self._pieces), b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


@contextmanager
def unpacked(file: io.BufferedReader, name: str, allowance: Allowance) -> Iterator[Callable[[int], bytes]]:
    """Yield read(size), for a file that may be compressed. For a zip, `name` is that of the member."""
    start, kind = file.peek(16), packing_of(file)
    if (suffix := split_suffix(name)[1]) and len(start) < 10 and not (kind or start.endswith(b"\n")):
        raise InputError(f"the {suffix[1:]} data is truncated: there are only {len(start)} bytes")
    if not kind:
        yield file.read
        return

    def read(size: int) -> bytes:
        with naming_damage(kind[1:]):
            piece = stream.read(size)
        allowance.spend(len(piece))
        return piece

    with naming_damage(kind[1:]):
        stream = _open(file if file.seekable() else as_stream(_counted(file, allowance)), kind, name)
    with stream:
        yield read


def _counted(pipe: io.BufferedReader, allowance: Allowance) -> Iterator[bytes]:
    while piece := pipe.read(_PACKED_BYTES):
        allowance.packed += len(piece)
        yield piece


def _open(file: io.BufferedReader, kind: str, name: str) -> Any:
    if kind == ".zst":
        import pyarrow

        return io.BufferedReader(pyarrow.CompressedInputStream(file, "zstd"))
    if kind == ".zip":
        return zipfile.ZipFile(file).open(name)
    if kind == ".gz":
        return gzip.open(file)
    return as_stream(_every_stream(file, bz2.BZ2Decompressor if kind == ".bz2" else lzma.LZMADecompressor))


def _every_stream(file: io.BufferedReader, new_unpacker: Callable) -> Iterator[bytes]:
    """Streams may be joined. bz2.open and lzma.open take a damaged one for the end, and say nothing."""
    unpacker = new_unpacker()
    while packed := file.read(_PACKED_BYTES):
        while packed or not (unpacker.eof or unpacker.needs_input):
            if unpacker.eof:
                if not (packed := packed.lstrip(b"\0")):  # xz allows padding
                    break
                unpacker = new_unpacker()
            yield unpacker.decompress(packed, _UNPACKED_BYTES)
            packed = unpacker.unused_data
    if not unpacker.eof:
        raise EOFError("the file ends within a stream")


@contextmanager
def packed_output(path: str | Path) -> Iterator[Any]:
    """A binary stream that becomes `path` on success. Equal content gives equal bytes: no dates go in."""
    kind = split_suffix(path)[1]
    if str(path) == "-":
        yield sys.stdout.buffer
        return
    with atomic_output(path) as scratch, scratch.open("wb") as file, ExitStack() as stack:
        stream: Any = file
        if kind == ".gz":
            stream = gzip.GzipFile("", "wb", 3, file, mtime=0)
        elif kind == ".bz2":
            stream = bz2.open(file, "wb")  # noqa: SIM115
        elif kind == ".xz":
            stream = lzma.open(file, "wb", preset=1)  # noqa: SIM115
        elif kind == ".zst":
            import pyarrow

            stream = pyarrow.CompressedOutputStream(file, "zstd")
        elif kind == ".zip":
            member = zipfile.ZipInfo(Path(path).stem)
            member.compress_type = zipfile.ZIP_DEFLATED
            stream = stack.enter_context(zipfile.ZipFile(file, "w")).open(member, "w", force_zip64=True)
        yield stack.enter_context(stream)
