"""bundle.zip: all that someone else needs to rebuild the tables, and to repeat the study."""

import json
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from scancore.formats.folders import input_files
from scancore.kernel.variant import Variant
from scancore.scan.registry import KERNELS
from scancore.study.bench.fingerprints import own_files, own_sources
from scancore.study.bench.kernel_files import absolute, executed
from scancore.study.bench.machine import commits, versions
from scancore.study.bench.record import Record
from scancore.study.datasets.catalogue import PUBLISHED
from scancore.study.datasets.integrity import checksum
from scancore.study.pipeline.cells import STORE
from scancore.study.pipeline.config import Config, members
from scancore.study.pipeline.own_wheel import own_wheel
from scancore.study.report.grouping import machine_names
from scancore.support.addresses import public, without_secrets
from scancore.support.files import atomic_output

_README = """\
This is a scancore study. With scancore installed, this command rebuilds its tables, plots and report,
and needs no graph:

    scancore report . -o rebuilt

To measure it again, put the graphs where config.yaml names them, and run this here:

    pip install -r requirements.txt && scancore run

An address in config.yaml has only its host, unless its entry says that it is public.
A compiled program without a `build` is yours to provide.

records/          One record for each cell, with every time that was taken.
config.yaml       The configuration, with every default filled in.
versions.yaml     The system, the software and the git commits on each machine.
requirements.txt  The Python packages, for `pip install -r`.
scancore-*.whl    The very scancore that made this bundle.
checksums.yaml    The size and SHA-256 checksum of each dataset's files and of each kernel's files.

Any other file is a source of the study's own kernels.
"""
_OWN_NAMES = ("README.txt", "records", "config.yaml", "versions.yaml", "requirements.txt", "checksums.yaml")
_OPTION = re.compile(r"(-[A-Za-z](?=[/.])|[\w-]+=)?(.*)", re.DOTALL)  # as in -I../include or CC=/opt/cc


def write_bundle(records: Sequence[Record], path: Path, study: Config) -> None:
    config = study.resolved
    variants = [study.kernels[name] for name in study.variants if name not in KERNELS]
    layout, machines = _Layout(variants), dict[str, dict[str, str]]()
    for machine, record in zip(machine_names(records), records, strict=True):
        machines.setdefault(machine, {}).update(record.versions)
    checksums = {
        "datasets": {name: _dataset(name, study, records) for name in study.datasets},
        "kernels": {
            variant.name: {layout.places.get(file, file.name): _checksum(file) for file in files}
            for variant in variants
            if (files := list(map(absolute, own_files(variant))))
        },
    }
    entries = {
        name: layout.entry(variant, config["kernels"][name])
        for variant in variants
        if (name := variant.family or variant.name) in config["kernels"]
    }
    documents = {
        "config": _as_run(config, checksums["datasets"]) | {"kernels": without_secrets(entries)},
        "versions": {"report": versions() | commits(), "machines": machines},
        "checksums": checksums,
    }
    texts = {
        name: yaml.safe_dump(one, sort_keys=False, allow_unicode=True) for name, one in documents.items()
    }
    wheel_name, wheel = own_wheel(texts["config"])
    addresses = [entry["url"] for entry in config["catalogue"].values() if "url" in entry]
    with atomic_output(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("README.txt", _README)
        bundle.writestr(
            "requirements.txt", "".join([f"./{wheel_name}\n", *sorted(set(_pins()), key=str.lower)])
        )
        bundle.writestr(wheel_name, wheel)
        for name, text in texts.items():
            bundle.writestr(f"{name}.yaml", text)
        for number, record in enumerate(records, 1):  # numbered, since their order is that of the tables
            name = re.sub(r"[^\w.+-]", "_", f"{record.dataset}.{record.order}.{record.variant}.{record.task}")
            text = Record(**without_secrets(vars(record))).to_json()
            bundle.writestr(f"records/{number:0{len(str(len(records)))}}.{name[:200]}.json", text)
        for folder in layout.folders:  # a build may write into one that holds no source
            bundle.mkdir(folder, 0o755)
        for file in layout.sources:
            member = zipfile.ZipInfo.from_file(file, layout.places[file], strict_timestamps=False)
            text = without_secrets(file.read_bytes().decode(errors="surrogateescape"), only=addresses)
            bundle.writestr(member, text.encode(errors="surrogateescape"), zipfile.ZIP_DEFLATED)


class _Layout:
    """A source keeps its path from the working directory. One from outside it goes under elsewhere/."""

    def __init__(self, variants: Sequence[Variant]) -> None:
        found = {absolute(file) for variant in variants for file in own_sources(variant)}
        self.sources = sorted(found - {absolute("config.yaml")})
        files = [*self.sources, *(absolute(file) for v in variants if v.build for file in executed(v))]
        inside = [file for file in files if file.is_relative_to(Path.cwd())]
        inside = [file for file in inside if file.relative_to(Path.cwd()).parts[0] not in _OWN_NAMES]
        self.places = self._under("", inside, Path.cwd())
        if outside := [file for file in files if file not in inside]:
            top = Path(os.path.commonpath([file.parent for file in outside]))
            self.places = self._under("elsewhere", outside, top) | self.places
        self.folders = sorted({place for path, place in self.places.items() if path not in files} - {"."})

    def entry(self, variant: Variant, entry: dict[str, Any]) -> dict[str, Any]:
        """The variant's entry in the config, with the paths that its files have in the bundle."""
        entry = dict(entry)
        if variant.ours:
            return entry
        if "python" in entry:
            file, _, function = entry["python"].rpartition(":")
            entry["python"] = f"{self._moved(file)}:{function}"
        # A compiled source is left out, and so is a folder that holds nothing else.
        sources = [name for name in entry.get("sources", []) if _expanded(name) in self.places]
        for key in entry.keys() & {"command", "build"}:
            words = list(map(str, entry[key]))
            entry[key] = [*self._interpreter(words[0]), *map(self._moved, words)]
            sources += words[:1] if len(entry[key]) > len(words) else []
        return entry | {"sources": list(dict.fromkeys(map(self._moved, sources)))}

    def _moved(self, word: str) -> str:
        option, name = _OPTION.match(word).groups("")  # type: ignore[union-attr]
        place = self.places.get(_expanded(name))
        if place is None or os.path.normpath(name) == place:
            return word
        return f"{option}./{place}"

    def _interpreter(self, program: str) -> list[str]:
        """Of a script in the bundle, since not every unzip keeps a file executable."""
        if _expanded(program) not in self.sources or "/" not in program:
            return []
        first_line = _expanded(program).read_bytes().partition(b"\n")[0].decode(errors="replace")
        return first_line[2:].strip().split(maxsplit=1) if first_line.startswith("#!") else []

    @staticmethod
    def _under(folder: str, files: list[Path], top: Path) -> dict[Path, str]:
        """The places of the files, and of their folders up to `top`."""
        paths = (path for file in files for path in (file, *file.parents) if path.is_relative_to(top))
        return {path: str(folder / path.relative_to(top)) for path in paths}


def _expanded(name: str) -> Path:
    return absolute(Path(name).expanduser() if name.startswith("~/") else name)


def _as_run(config: dict[str, Any], checksums: dict[str, Any]) -> dict[str, Any]:
    """Without what was not run, and without what only this machine has."""
    catalogue = {}
    for name, entry in config["catalogue"].items():
        if members(name, entry).keys() & checksums.keys():
            catalogue[name] = dict(entry)
            if "url" in entry:  # without its query, the address might give another file
                first: dict[str, str] = next(iter(checksums[name]["files"].values()), {})
                catalogue[name] |= {"url": _address(entry)} | ({"sha256": first["sha256"]} if first else {})
    emulated = [name for name in config["emulated"] if name in {*config["datasets"], *catalogue, *checksums}]
    return config | {
        "catalogue": catalogue,
        "emulated": emulated,
        "records": [] if config["datasets"] else ["records"],
    }


def _address(entry: dict[str, Any]) -> str:
    """A path can hold a secret too, so only the host is given unless the address is known to be public."""
    url: str = entry["url"]
    if entry.get("public") or any(url == shipped.get("url") for shipped in PUBLISHED.values()):
        return url
    return urlsplit(public(url))._replace(path="/...").geturl()


def _pins() -> Iterator[str]:
    """What came from a checkout cannot be installed by its version."""
    for package in metadata.distributions():
        if package.name == "scancore":
            continue
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        is_local = "vcs_info" in origin or origin.get("dir_info", {}).get("editable")
        yield f"{'# ' if is_local else ''}{package.name}=={package.version}\n"


def _dataset(name: str, study: Config, records: Sequence[Record]) -> dict[str, Any]:
    source = study.catalogue[name].get("path")
    files = (
        input_files(Path(source))
        if source
        else study.downloads(name) or [STORE.format(dataset=name, order="original")]
    )
    opened = next((record for record in records if record.dataset == name and record.edges is not None), None)
    graph = {"vertices": opened.vertices, "edges": opened.edges} if opened else {}
    paths = list(map(absolute, files))
    top = os.path.commonpath([path.parent for path in paths])
    return graph | {
        "fingerprint": opened and opened.graph_notes.get("fingerprint"),
        "files": {str(path.relative_to(top)): _checksum(path) for path in paths if path.is_file()},
    }


def _checksum(file: Path) -> dict[str, Any]:
    return {"bytes": file.stat().st_size, "sha256": checksum(file)}
