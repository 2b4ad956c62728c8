"""bundle.zip: all that someone else needs to rebuild the tables, and to see what was measured."""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from scancore.study.bench.machine import versions
from scancore.study.bench.record import Record
from scancore.study.report.study import machine_names
from scancore.support.files import atomic_output

_README = """\
This is a scancore study. With scancore installed, this command rebuilds its tables, plots and report,
and needs no graph:

    scancore report . -o rebuilt

records/         One record for each cell, with every time that was taken.
config.yaml      The configuration, with every default filled in.
versions.yaml    The software on each machine.
checksums.yaml   The size and SHA-256 checksum of each dataset's files and of each kernel's files.
kernels/         The source files of the study's own kernels. Compiled programs have only a checksum.
"""


def write_bundle(records: Sequence[Record], contents: dict[str, Any], path: Path) -> None:
    machines = dict(zip(machine_names(records), (record.versions for record in records), strict=True))
    checksums = {
        "datasets": {name: _dataset(name, files, records) for name, files in contents["datasets"].items()},
        "kernels": {name: _checksums(files) for name, files in contents["kernels"].items() if files},
    }
    with atomic_output(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("README.txt", _README)
        for name, content in (
            ("config", contents["config"]),
            ("versions", {"report": versions(), "machines": machines}),
            ("checksums", checksums),
        ):
            bundle.writestr(f"{name}.yaml", yaml.safe_dump(content, sort_keys=False, allow_unicode=True))
        for number, record in enumerate(records, 1):  # numbered, since their order is that of the tables
            name = re.sub(r"[^\w.+-]", "_", f"{record.dataset}.{record.order}.{record.variant}.{record.task}")
            bundle.writestr(f"records/{number:0{len(str(len(records)))}}.{name[:200]}.json", record.to_json())
        for kernel, files in contents["kernels"].items():
            for name, file in _relative(files):
                if b"\0" not in (source := file.read_bytes()):
                    bundle.writestr(f"kernels/{kernel}/{name}", source)


def _dataset(name: str, files: list[str], records: Sequence[Record]) -> dict[str, Any]:
    opened = next((record for record in records if record.dataset == name and record.edges is not None), None)
    graph = {"vertices": opened.vertices, "edges": opened.edges} if opened else {}
    return graph | {
        "fingerprint": opened and opened.graph_notes.get("fingerprint"),
        "files": _checksums(files),
    }


def _checksums(files: list[str]) -> dict[str, Any]:
    checksums = {}
    for name, file in _relative(files):
        with file.open("rb") as content:
            checksums[name] = {
                "bytes": file.stat().st_size,
                "sha256": hashlib.file_digest(content, "sha256").hexdigest(),
            }
    return checksums


def _relative(files: list[str]) -> Iterator[tuple[str, Path]]:
    """The files that exist, each with a short name that no other has and that leaves no folder."""
    paths = [Path(os.path.normpath(Path(file).absolute())) for file in files if Path(file).is_file()]
    here = [path for path in paths if path.is_relative_to(Path.cwd())]
    for group in filter(None, (here, [path for path in paths if path not in here])):
        top = os.path.commonpath([path.parent for path in group])
        outside = "" if group is here or not here else "elsewhere/"
        yield from ((f"{outside}{path.relative_to(top)}", path) for path in group)
