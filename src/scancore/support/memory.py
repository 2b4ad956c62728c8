"""Memory sizes, and the check that a job fits before it starts."""

import os
import re
import resource
from pathlib import Path

from scancore.support.errors import InputError, OutOfMemoryError

_STATED = "SCANCORE_FREE_MEMORY"  # for a virtual host whose memory grows on demand
_UNITS = "KMGT"
_ALWAYS_FITS = 1 << 26
# For cgroup v2 and v1: the line of /proc/self/cgroup, the folder, the limit, and the use that cannot be
# reclaimed.
_CONTROL_GROUPS = (
    (r"^0::/(.*)", "/sys/fs/cgroup", "memory.max", "anon"),
    (r"^\d+:[^:]*\bmemory\b[^:]*:/(.*)", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"),
)


def parse_size(size: str | int) -> int:
    """Bytes in a size such as 64K, 1.5G or 8GiB; units are powers of 1024."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KMGT])I?)?B?", str(size).strip().upper())
    if not match:
        raise InputError(f"{size!r} is not a memory size; write it like 64K, 512M or 8G")
    return int(float(match[1]) * 1024 ** (_UNITS.index(match[2]) + 1 if match[2] else 0))


def format_size(size: int) -> str:
    """A size that `parse_size` reads back as at least `size` bytes."""
    power = min(max(size.bit_length() - 1, 0) // 10, len(_UNITS))
    return f"{-(-size * 10 // 1024**power) / 10:g}{_UNITS[power - 1]}" if power else f"{size}B"


def available_memory() -> int:
    """Bytes that this process could still take, within the limits of its container, job and shell."""
    if stated := os.environ.get(_STATED):
        return parse_size(stated)
    meminfo = Path("/proc/meminfo")
    if not meminfo.exists():
        import psutil

        return int(psutil.virtual_memory().available)
    fields = dict(line.split()[:2] for line in meminfo.read_text().splitlines())
    return min([int(fields["MemAvailable:"]) * 1024, *_control_group_headroom(), *_address_headroom()])


def require_memory(size: int, job: str) -> None:
    """Refuse `job` now, before the operating system kills it half way."""
    if size > _ALWAYS_FITS and size > (free := available_memory()):
        raise OutOfMemoryError(
            f"{job} needs {format_size(size)} of memory, and {format_size(free)} is free; "
            f"if this host's memory grows on demand, set {_STATED}"
        )


def address_limit() -> int | None:
    """What `ulimit -v` has set."""
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def _address_headroom() -> list[int]:
    if (limit := address_limit()) is None:
        return []
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    return [max(limit - pages * resource.getpagesize(), 0)]


def _control_group_headroom() -> list[int]:
    memberships, headroom = Path("/proc/self/cgroup").read_text(), []
    for line, root, limit_file, in_use in _CONTROL_GROUPS:
        membership = re.search(line, memberships, re.MULTILINE)
        group = Path(f"./{membership[1]}" if membership else ".")
        # A container sees its own group at the root, whatever its membership says.
        for folder in (Path(root) / level for level in (group, *group.parents)):
            limit = folder / limit_file
            if limit.exists() and (text := limit.read_text().strip()).isdigit():
                stat = folder / "memory.stat"
                usage = dict(row.split() for row in stat.read_text().splitlines()) if stat.exists() else {}
                headroom.append(max(int(text) - int(usage.get(in_use, 0)), 0))
    return headroom
