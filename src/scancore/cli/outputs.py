"""Refuse, before a long run, an output that would fail or would destroy something."""

from collections.abc import Sequence
from pathlib import Path

from scancore.formats import folders
from scancore.formats.names import check_table_name, format_promised_by, split_suffix
from scancore.support.errors import InputError
from scancore.support.files import descriptor_of, require_folder

Paths = Sequence[Path | None]


def is_stdout(path: Path | None) -> bool:
    return str(path) == "-" or descriptor_of(str(path)) == 1


def check_outputs(
    inputs: Paths, tables: Paths, as_json: bool, others: Paths = (), also: Sequence[str] = ()
) -> None:
    """The caller checks the suffixes of `others`. `also` are further formats for the first table."""
    sources, taken = list(filter(None, inputs)), set()
    files = [file for source in sources for file in folders.input_files(source)]
    # Any new file would join these graphs. ppSCAN itself keeps its results beside its two files.
    closed = [source.resolve() for source in sources if source.is_dir() and not folders.is_ppscan(source)]
    for path in filter(None, [*tables, *others]):
        if str(path) == "-" and as_json:
            raise InputError("--json and a table cannot share stdout; write the table to a file")
        real = Path("/dev/stdout") if str(path) == "-" else path
        if real.is_file() and any(map(real.samefile, files)):
            raise InputError(f"cannot write {path}: it is also the input, or a part of it")
        if any(map(real.resolve().is_relative_to, closed)):
            raise InputError(f"cannot write {path}: it lies in the folder that is also the input")
        if real.resolve() in taken:
            raise InputError(f"cannot write {path}: it is also another output")
        if real.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        require_folder(path)
        taken.add(real.resolve())
    for index, table in enumerate(tables):
        if table and (index or format_promised_by(table) not in also):
            check_table_name(table)
        elif table and format_promised_by(table) == "counts" and split_suffix(table)[1]:
            raise InputError(f"cannot write {table}: a .counts file is mapped, and so never compressed")
