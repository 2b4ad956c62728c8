"""Compressed streams: recognised by their first bytes when read, and by their suffix when written."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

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


def split_suffix(name: str | Path) -> tuple[str, str]:
    """The suffixes of the format and of the compression in lower case, such as (".csv", ".gz")."""
    path = Path(str(name).lower())
    return (Path(path.stem).suffix, path.suffix) if path.suffix in _MAGIC else (path.suffix, "")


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
    """The content of a file that may be compressed. `name` is the file's, or that of a zip's member."""

    def __init__(self, file: io.BufferedReader, name: str, stack: ExitStack) -> None:
        start = file.peek(16)
        self.kind = next((kind for kind, magic in _MAGIC.items() if re.match(magic, start)), "")
        self.name = name
        if (suffix := split_suffix(name)[1]) and len(start) < 10 and not (self.kind or start.endswith(b"\n")):
            raise InputError(f"the {suffix[1:]} data is truncated: there are only {len(start)} bytes")
        with self._naming_damage():
            self._stream = stack.enter_context(self._open(file))

    def read(self, size: int) -> bytes:
        with self._naming_damage():
            return self._stream.read(size)

    def _open(self, file: io.BufferedReader) -> Any:
        if self.kind == ".zst":
            import pyarrow

            return io.BufferedReader(pyarrow.CompressedInputStream(file, "zstd"))
        if self.kind == ".zip":
            archive = zipfile.ZipFile(file)
            self.name = _only_member(archive)
            return archive.open(self.name)
        if self.kind in (".bz2", ".xz"):
            unpacker = bz2.BZ2Decompressor if self.kind == ".bz2" else lzma.LZMADecompressor
            return io.BufferedReader(_Streams(file, unpacker))
        return gzip.open(file) if self.kind else file

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            if not self.kind:
                raise
            raise InputError(f"the {self.kind[1:]} data is truncated or corrupt ({error})") from None


def _only_member(archive: zipfile.ZipFile) -> str:
    members = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
    if "[Content_Types].xml" in members:
        raise InputError("this is an Office document; save the sheet as CSV")
    if len(members) != 1:
        raise InputError(f"a zip must hold one file, and this holds {len(members)}: {members[:5]}")
    return members[0]


@contextmanager
def packed_output(path: str | Path) -> Iterator[Any]:
    """A binary stream that becomes `path` on success. Equal content gives equal bytes: no dates go in."""
    kind = split_suffix(path)[1]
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
