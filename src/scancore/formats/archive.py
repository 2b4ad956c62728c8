"""Unpack a zip or a tar into a temporary folder. Only plain files are written, and none outside it."""

import tarfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import IO

from scancore.formats.compression import Allowance, as_stream, naming_damage
from scancore.formats.folders import is_hidden
from scancore.formats.kinds import excerpt
from scancore.formats.parser import Text
from scancore.formats.registry import FORMATS, TEXT, format_promised_by, split_suffix
from scancore.support.errors import InputError

MOST_MEMBERS = 10_000


def open_zip(file: IO[bytes], allowance: Allowance) -> zipfile.ZipFile:
    if not file.seekable():
        raise InputError("a zip cannot come through a pipe; save it as a file")
    with naming_damage("zip"):
        archive = zipfile.ZipFile(file)
    # zipfile unpacks no more than a member declares, so this is known at once.
    Allowance(allowance.packed, allowance.unpacked).spend(sum(m.file_size for m in archive.infolist()))
    return archive


def zipped_format(archive: zipfile.ZipFile) -> str | None:
    """The formats that are zips themselves."""
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        return "xlsx"
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise InputError("this is an Office document, but no .xlsx workbook; save the sheet as CSV")
    return "npz" if names and all(name.endswith(".npy") and "/" not in name for name in names) else None


def only_text(archive: zipfile.ZipFile) -> str | None:
    """The name of a lone member that can be read without being unpacked first."""
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not is_hidden(name)] or names
    if len(names) != 1 or split_suffix(names[0])[1]:
        return None
    format = FORMATS.get(format_promised_by(names[0]) or "edges")
    return names[0] if format and format.given == TEXT else None


def unpack_zip(archive: zipfile.ZipFile, folder: Path, allowance: Allowance) -> None:
    for count, member in enumerate(archive.infolist()):
        allowance.spend(member.file_size)
        with naming_damage("zip"):
            if not member.is_dir():
                _save(archive.open(member), member.filename, folder, count)


def unpack_tar(content: Text, folder: Path, allowance: Allowance) -> None:
    stream = as_stream(content.pieces())
    with naming_damage("tar"), tarfile.open(fileobj=stream, mode="r|", bufsize=tarfile.BLOCKSIZE) as archive:
        for count, member in enumerate(archive):
            if member.isreg() and (file := archive.extractfile(member)):
                allowance.spend(member.size if member.issparse() else 0)  # its holes were never in the stream
                _save(file, member.name, folder, count)
    # tarfile takes a damaged header for the end, and the compression's checksum is still to come.
    while rest := stream.read(1 << 20):
        if rest.strip(b"\0"):
            raise InputError("the tar data is truncated or corrupt (it goes on after its end)")


def _save(source: IO[bytes], name: str, folder: Path, count: int) -> None:
    if count >= MOST_MEMBERS:
        raise InputError(f"the archive has more than the limit of {MOST_MEMBERS:,} members; unpack it first")
    inside = PurePosixPath(name.replace("\\", "/"))
    if inside.is_absolute() or ".." in inside.parts:
        raise InputError(f"the member {excerpt(name)} would lie outside the archive's folder")
    (target := folder / inside).parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        raise InputError(f"the archive holds {excerpt(name)} twice")
    with source, target.open("wb") as file:
        while piece := source.read(1 << 20):
            try:
                file.write(piece)
            except OSError as error:
                raise InputError(
                    f"cannot unpack into {folder.parent}: {error.strerror}; "
                    "set TMPDIR to a folder with more room"
                ) from None
