"""The store: a whole Graph in one versioned file that is mapped, not parsed. See docs/formats.md.

A .counts file is the same with a section for the counts. It has its own magic, so that it is known at once.
"""

import json
import mmap
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from scancore.graph.csr import CountedGraph, Graph
from scancore.support.errors import InputError
from scancore.support.files import atomic_output
from scancore.support.parallel import run_pieces, thread_count

MAGIC = b"SCANCSR\n"
VERSION = 1
SUFFIX = ".csr"
COUNTS_MAGIC = b"SCANCNT\n"
COUNTS_SUFFIX = ".counts"

_PREFIX = struct.Struct("<8sIII")  # magic, version, length of the header, its CRC-32
_ALIGNMENT = 64
_BLOCK = 1 << 24


def save(graph: Graph, path: str | Path, counts: np.ndarray | None = None) -> None:
    arrays = {"offsets": graph.offsets, "neighbours": graph.neighbours, **_id_arrays(graph)}
    arrays, magic = (arrays, MAGIC) if counts is None else (arrays | {"counts": counts}, COUNTS_MAGIC)
    arrays = {name: np.ascontiguousarray(a, a.dtype.newbyteorder("<")) for name, a in arrays.items()}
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
    """Map a store. Every byte is checked first, because the kernels check no bounds."""
    try:
        header, arrays = _map(path)
        for section in header["sections"]:
            if _checksums(arrays[section["name"]], threads) != section["crc32"]:
                raise InputError(f"the store is corrupt: the checksum of its {section['name']} is wrong")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    ids = arrays["ids"] if "ids" in arrays else np.array(json.loads(arrays["names"].tobytes()), object)
    fields = arrays["offsets"], arrays["neighbours"], ids, arrays.get("id_index"), header["notes"]
    if "counts" in arrays:
        return CountedGraph(*fields, trusted=True, counts=arrays["counts"])
    return Graph(*fields, trusted=True)


def is_whole(path: str | Path) -> bool:
    """Whether the header is sound and the length right. Unlike `load`, this is quick at any size."""
    try:
        _map(path)
    except InputError:
        return False
    return True


def notes(path: str | Path) -> dict[str, Any]:
    """The graph's notes, read from the header alone."""
    return dict(_map(path)[0]["notes"])


def _id_arrays(graph: Graph) -> dict[str, np.ndarray]:
    if graph.ids.dtype.kind in "iu":
        arrays = {"ids": graph.ids}
    else:
        names = graph.ids.tolist()
        if not all(isinstance(name, str | int) for name in names):
            raise InputError("a store keeps only vertex ids that are integers or text")
        arrays = {"names": np.frombuffer(json.dumps(names).encode(), np.uint8)}
    return arrays if graph.id_index is None else {**arrays, "id_index": graph.id_index}


def _blocks(array: np.ndarray) -> list[np.ndarray]:
    return [array.view(np.uint8)[start : start + _BLOCK] for start in range(0, array.nbytes, _BLOCK)]


def _checksums(array: np.ndarray, threads: int | None) -> list[int]:
    return run_pieces(
        lambda _, block: zlib.crc32(block.data), _blocks(array), thread_count(threads), "Checksums"
    )


def _read_header(content: mmap.mmap) -> tuple[dict[str, Any], int]:
    if len(content) < _PREFIX.size:
        raise InputError("the store is truncated within its header")
    _, version, length, checksum = _PREFIX.unpack_from(content)
    if version != VERSION:
        raise InputError(f"the store has format version {version}, and this scancore reads version {VERSION}")
    header = content[_PREFIX.size : _PREFIX.size + length]
    # Zeros in place of the length and the checksum would agree with each other.
    if not length or len(header) < length or zlib.crc32(header) != checksum:
        raise InputError("the store's header is truncated or corrupt")
    return json.loads(header), _PREFIX.size + length


def _map(path: str | Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    with Path(path).open("rb") as file:
        if (magic := file.read(len(MAGIC))) not in (MAGIC, COUNTS_MAGIC):
            truncated = MAGIC.startswith(magic) or COUNTS_MAGIC.startswith(magic)
            raise InputError("the store is truncated" if truncated else "this is not a scancore store")
        # Counts are copied on writing, so that they have the array type for which the kernels are compiled.
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ if magic == MAGIC else mmap.ACCESS_COPY)
    header, position = _read_header(content)
    arrays = {}
    for section in header["sections"]:
        name, start = section["name"], position + -position % _ALIGNMENT
        end = start + section["length"] * np.dtype(section["type"]).itemsize
        if end > len(content):
            raise InputError(f"the store is truncated: it ends at byte {len(content):,}, within its {name}")
        if any(content[position:start]):
            raise InputError(f"the store is corrupt just before its {name}")
        arrays[name] = np.frombuffer(content, section["type"], section["length"], start)
        position = end
    if position != len(content):
        raise InputError(f"the store is corrupt: {len(content) - position:,} bytes follow its end")
    return header, arrays


def fingerprinted(graph: Graph) -> Graph:
    """The graph with a checksum of its rows in its notes, which reordering and run records carry along."""
    checksum = zlib.crc32(graph.neighbours.data, zlib.crc32(graph.offsets.data))
    return graph.with_notes({**graph.notes, "fingerprint": f"{checksum:08x}"})
