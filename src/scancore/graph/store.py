"""The store: a whole Graph in one versioned file that is mapped, not parsed. See docs/formats.md.

A .counts file is the same with a section for the counts. It has its own magic, so that it is known at once.
"""

import json
import mmap
import os
import struct
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from scancore.graph.csr import Graph
from scancore.graph.memory_faults import explain_faults
from scancore.support.errors import InputError
from scancore.support.files import atomic_output
from scancore.support.parallel import run_pieces, thread_count

MAGIC = b"SCANCSR\n"
VERSION = 2  # it adds the section `weights` to version 1
SUFFIX = ".csr"
COUNTS_MAGIC = b"SCANCNT\n"
COUNTS_SUFFIX = ".counts"

_SECTIONS = frozenset(("offsets", "neighbours", "ids", "id_index", "weights", "counts"))
_PREFIX = struct.Struct("<8sIII")  # magic, version, length of the header, its CRC-32
_OVERWRITTEN = "the store has been overwritten since it was opened; open it again"
_WRONG_CHECKSUM = "the store is corrupt or overwritten: the checksum of its {} is wrong"
_ALIGNMENT = 64
_BLOCK = 1 << 24
COPIED_BYTES = 1 << 25  # a smaller store is read into memory, where no change to its file can reach it
_READ_BYTES = 1 << 20
_is_in_parts = ContextVar("is_in_parts", default=False)


@contextmanager
def in_parts() -> Iterator[None]:
    """The rows of a store that is opened here are read and checked only as they are asked for."""
    token = _is_in_parts.set(True)
    try:
        yield
    finally:
        _is_in_parts.reset(token)


def save(graph: Graph, path: str | Path, counts: np.ndarray | None = None) -> None:
    given = {"offsets": graph.offsets, "neighbours": graph.neighbours, **_id_section(graph.ids)}
    given |= {"id_index": graph.id_index, "weights": graph.weights, "counts": counts}
    arrays = {
        name: np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        for name, array in given.items()
        if array is not None
    }
    magic = MAGIC if counts is None else COUNTS_MAGIC
    sections = [
        {"name": name, "type": array.dtype.str, "length": len(array), "crc32": _checksums(array, None)}
        for name, array in arrays.items()
    ]
    header = json.dumps({"sections": sections, "notes": graph.notes}).encode()
    with atomic_output(path) as scratch, scratch.open("wb") as file:
        position = file.write(_PREFIX.pack(magic, VERSION, len(header), zlib.crc32(header)) + header)
        for array in arrays.values():
            position += file.write(bytes(-position % _ALIGNMENT))
            position += sum(file.write(block.data) for block in _blocks(array))


def load(path: str | Path, threads: int | None = None) -> Graph:
    """Map a store. Every byte is checked before it is used, because the kernels check no bounds."""
    file = _File(path, threads)
    later = {"weights", "neighbours"} if _is_in_parts.get() and not file.is_copied else {"weights"}
    arrays = {name: array if name in later else file.checked(name) for name, array in file.mapped.items()}
    ids = arrays["ids"] if "ids" in arrays else np.array(json.loads(arrays["names"].tobytes()), object)
    fields = arrays["offsets"], arrays["neighbours"], ids, arrays.get("id_index"), file.header["notes"]
    if file.is_copied and not {"weights", "counts"} & arrays.keys():
        return Graph(*fields, True)
    make = partial(CountedGraph, counts=arrays["counts"]) if "counts" in arrays else StoredGraph
    vars(graph := make(*fields, True, weights=arrays.get("weights")))["file"] = file
    return graph


def notes(path: str | Path) -> dict[str, Any]:
    """The graph's notes, read from the header alone."""
    return dict(_File(path).header["notes"])


class StoredGraph(Graph):
    """Whoever asks for an array gets it as it was saved, or an error. Weights are loaded only then."""

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        if name not in _SECTIONS or value is None or (file := vars(self).get("file")) is None:
            return value
        file.require_unchanged()
        checked = file.checked(name) if name in ("weights", "neighbours") else value
        return checked if name == "weights" else value

    def entries(self, start: int, end: int) -> np.ndarray:
        if (file := vars(self).get("file")) is None:
            return super().entries(start, end)
        file.require_unchanged()
        file.check_entries(start, end)
        return vars(self)["neighbours"][start:end]

    def glance(self, slots: np.ndarray) -> np.ndarray:
        if (file := vars(self).get("file")) is None or (found := file.read_unchecked(slots)) is None:
            return super().glance(slots)
        return np.minimum(found, max(self.vertices - 1, 0))


@dataclass(frozen=True, eq=False, repr=False)
class CountedGraph(StoredGraph):
    """A graph that brings its counts along, as one from a .counts file does."""

    counts: np.ndarray = field(kw_only=True)  # int32, aligned with `neighbours`

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        make, fields = super().__reduce__()
        return partial(CountedGraph, counts=self.counts, **make.keywords), fields


class _File:
    """An open store. Another program may write to it at any time, as `cp` does to its target."""

    def __init__(self, path: str | Path, threads: int | None = None) -> None:
        self.path, self._threads, self._checked = path, threads, dict[str, np.ndarray]()
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._state = self._size_and_times()
        self.is_copied, self._sound_blocks = self._state[0] <= COPIED_BYTES, set[int]()
        explain_faults(self)
        try:
            self.header, self._starts, self.mapped = _map(self._descriptor)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self._sums = {section["name"]: section["crc32"] for section in self.header["sections"]}

    def checked(self, name: str) -> np.ndarray:
        if name not in self._checked:
            array = self.mapped[name]
            if self.is_copied:
                array = np.zeros_like(array)
                os.preadv(self._descriptor, [array.view(np.uint8).data], self._starts[name])
            if _checksums(array, self._threads) != self._sums[name]:
                raise InputError(f"{self.path}: {_WRONG_CHECKSUM.format(name)}")
            array.flags.writeable = name == "counts"
            self._checked[name] = array
        return self._checked[name]

    def check_entries(self, start: int, end: int) -> None:
        """The blocks of `neighbours` that hold these. They are read, so that no other page stays mapped."""
        if "neighbours" in self._checked or start >= end:
            return
        size, first = self.mapped["neighbours"].nbytes, self._starts["neighbours"]

        def check(_: int, block: int) -> None:
            checksum, stop = 0, min((block + 1) * _BLOCK, size)
            for at in range(block * _BLOCK, stop, _READ_BYTES):
                checksum = zlib.crc32(
                    os.pread(self._descriptor, min(_READ_BYTES, stop - at), first + at), checksum
                )
            if checksum != self._sums["neighbours"][block]:
                raise InputError(f"{self.path}: {_WRONG_CHECKSUM.format('neighbours')}")
            self._sound_blocks.add(block)

        blocks = set(range(4 * start // _BLOCK, -(-min(4 * end, size) // _BLOCK))) - self._sound_blocks
        run_pieces(check, sorted(blocks), thread_count(self._threads), "Checksums")

    def read_unchecked(self, slots: np.ndarray) -> np.ndarray | None:
        """None if all of `neighbours` is at hand."""
        if "neighbours" in self._checked:
            return None
        places = (self._starts["neighbours"] + 4 * slots).tolist()
        return np.frombuffer(b"".join(os.pread(self._descriptor, 4, at).ljust(4) for at in places), "<u4")

    def require_unchanged(self) -> None:
        """The times also change when the file is only renamed or touched, so the checksums decide."""
        if self.is_copied or (state := self._size_and_times()) == self._state:
            return
        sums = (_checksums(array, self._threads) == self._sums[name] for name, array in self._checked.items())
        if state[0] != self._state[0] or not all(sums):
            raise InputError(f"{self.path}: {_OVERWRITTEN}")
        self._state, self._sound_blocks = state, set()

    def change(self) -> str | None:
        is_written = self._size_and_times()[:2] != self._state[:2]
        return f"{self.path}: {_OVERWRITTEN}" if is_written else None

    def _size_and_times(self) -> tuple[int, int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _id_section(ids: np.ndarray) -> dict[str, Any]:
    if ids.dtype.kind in "iu":
        return {"ids": ids}
    names = ids.tolist()
    if not all(isinstance(name, str | int) for name in names):
        raise InputError("a store keeps only vertex ids that are integers or text")
    return {"names": np.frombuffer(json.dumps(names).encode(), np.uint8)}


def _blocks(array: np.ndarray) -> list[np.ndarray]:
    return [array.view(np.uint8)[start : start + _BLOCK] for start in range(0, array.nbytes, _BLOCK)]


def _checksums(array: np.ndarray, threads: int | None) -> list[int]:
    return run_pieces(
        lambda _, block: zlib.crc32(block.data), _blocks(array), thread_count(threads), "Checksums"
    )


def _map(descriptor: int) -> tuple[dict[str, Any], dict[str, int], dict[str, np.ndarray]]:
    """The header, and the first byte and the array of each section."""
    if (magic := os.pread(descriptor, len(MAGIC), 0)) not in (MAGIC, COUNTS_MAGIC):
        truncated = MAGIC.startswith(magic) or COUNTS_MAGIC.startswith(magic)
        raise InputError("the store is truncated" if truncated else "this is not a scancore store")
    # Counts are copied on writing, so that they have the array type for which the kernels are compiled.
    content = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ if magic == MAGIC else mmap.ACCESS_COPY)
    if len(content) < _PREFIX.size:
        raise InputError("the store is truncated within its header")
    _, version, length, checksum = _PREFIX.unpack_from(content)
    if not 1 <= version <= VERSION:
        raise InputError(f"the store has format version {version}, and this scancore reads 1 to {VERSION}")
    position = _PREFIX.size + length
    text = content[_PREFIX.size : position]
    # Zeros in place of the length and the checksum would agree with each other.
    if not length or len(text) < length or zlib.crc32(text) != checksum:
        raise InputError("the store's header is truncated or corrupt")

    header, starts, arrays = json.loads(text), {}, {}
    for section in header["sections"]:
        name, start = section["name"], position + -position % _ALIGNMENT
        end = start + section["length"] * np.dtype(section["type"]).itemsize
        if end > len(content):
            raise InputError(f"the store is truncated: it ends at byte {len(content):,}, within its {name}")
        if any(content[position:start]):
            raise InputError(f"the store is corrupt just before its {name}")
        arrays[name] = np.frombuffer(content, section["type"], section["length"], start)
        starts[name], position = start, end
    if position != len(content):
        raise InputError(f"the store is corrupt: {len(content) - position:,} bytes follow its end")
    return header, starts, arrays


def fingerprinted(graph: Graph) -> Graph:
    """The graph with a checksum of its rows in its notes, which reordering and run records carry along."""
    checksum = zlib.crc32(graph.neighbours.data, zlib.crc32(graph.offsets.data))
    return graph.but(notes={**graph.notes, "fingerprint": f"{checksum:08x}"})
