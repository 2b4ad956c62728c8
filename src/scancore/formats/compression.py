"""Compressed streams: recognised by their first bytes when read, and by their suffix when written."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scancore.formats.registry import split_suffix
from scancore.support.errors import InputError
from scancore.support.files import atomic_output

_MAGIC = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh\d(1AY&SY|\x17rE8P\x90)",
    ".xz": rb"\xfd7zXZ\x00",
    ".zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    ".zip": rb"PK(\x03\x04|\x05\x06)",
}
_PACKED_BYTES = 1 << 16
# zipfile reports a password, an unknown method or a bad name with the last three.
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, UnicodeError)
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
def naming_damage(kind: str, errors: tuple[type[Exception], ...] = (Exception,)) -> Iterator[None]:
    """Around a library's reader. On damaged data, those raise errors of nearly any type."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except errors as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"the {kind} data is truncated or corrupt ({cause})") from None


class Pieces(io.RawIOBase):
    """Pieces of bytes as one stream."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._left = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(filter(None, self._pieces), b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


class _Streams(io.RawIOBase):
    """Streams joined end to end. bz2.open and lzma.open take a damaged one for the end, and say nothing."""

    def __init__(self, file: io.BufferedReader, new_unpacker: Callable[[], Any]) -> None:
        self._file, self._new_unpacker, self._unpacker = file, new_unpacker, new_unpacker()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._unpacker.eof:
                packed = self._unpacker.unused_data.lstrip(b"\0")  # xz allows padding
                while not packed and (more := self._file.read(_PACKED_BYTES)):
                    packed = more.lstrip(b"\0")
                if not packed:
                    return 0
                self._unpacker = self._new_unpacker()
            elif self._unpacker.needs_input and not (packed := self._file.read(_PACKED_BYTES)):
                raise EOFError("the file ends within a stream")
            data = self._unpacker.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)


class Unpacked:
    """The content of a file that may be compressed. For a zip, `name` is that of the member to read."""

    def __init__(self, file: io.BufferedReader, name: str, allowance: Allowance, stack: ExitStack) -> None:
        start, self.kind, self.name, self._allowance = file.peek(16), packing_of(file), name, allowance
        if (suffix := split_suffix(name)[1]) and len(start) < 10 and not (self.kind or start.endswith(b"\n")):
            raise InputError(f"the {suffix[1:]} data is truncated: there are only {len(start)} bytes")
        if self.kind and not file.seekable():
            file = io.BufferedReader(Pieces(self._counted(file)))
        with naming_damage(self.kind[1:], _DAMAGE if self.kind else ()):
            self._stream = stack.enter_context(self._open(file))

    def read(self, size: int) -> bytes:
        with naming_damage(self.kind[1:], _DAMAGE if self.kind else ()):
            piece = self._stream.read(size)
        self._allowance.spend(len(piece) if self.kind else 0)
        return piece

    def _counted(self, pipe: io.BufferedReader) -> Iterator[bytes]:
        while piece := pipe.read(_PACKED_BYTES):
            self._allowance.packed += len(piece)
            yield piece

    def _open(self, file: io.BufferedReader) -> Any:
        if self.kind == ".zst":
            import pyarrow

            return io.BufferedReader(pyarrow.CompressedInputStream(file, "zstd"))
        if self.kind == ".zip":
            return zipfile.ZipFile(file).open(self.name)
        if self.kind in (".bz2", ".xz"):
            unpacker = bz2.BZ2Decompressor if self.kind == ".bz2" else lzma.LZMADecompressor
            return io.BufferedReader(_Streams(file, unpacker))
        return gzip.open(file) if self.kind else file


@contextmanager
def packed_output(path: str | Path) -> Iterator[Any]:
    """A binary stream that becomes `path` on success. Equal content gives equal bytes: no dates go in."""
    kind = split_suffix(path)[1]
    if str(path) == "-":
        yield sys.stdout.buffer
        return
    with atomic_output(path) as scratch, scratch.open("wb") as file, ExitStack() as stack:
        if kind == ".gz":
            yield stack.enter_context(gzip.GzipFile("", "wb", 3, file, mtime=0))
        elif kind == ".bz2":
            yield stack.enter_context(bz2.open(file, "wb"))
        elif kind == ".xz":
            yield stack.enter_context(lzma.open(file, "wb", preset=1))
        elif kind == ".zst":
            import pyarrow

            yield stack.enter_context(pyarrow.CompressedOutputStream(file, "zstd"))
        elif kind == ".zip":
            member = zipfile.ZipInfo(Path(path).stem)
            member.compress_type = zipfile.ZIP_DEFLATED
            archive = stack.enter_context(zipfile.ZipFile(file, "w"))
            yield stack.enter_context(archive.open(member, "w", force_zip64=True))
        else:
            yield file
