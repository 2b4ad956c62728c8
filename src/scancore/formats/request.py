"""What the caller of a reader asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scancore.formats.expansion import Allowance
from scancore.formats.weights import Weights
from scancore.support.errors import InputError


@dataclass(frozen=True)
class Request:
    """None means: judge from the file."""

    threads: int
    forward_arcs_only: bool = False
    format: str | None = None
    columns: tuple[str, str] | None = None
    header: bool | None = None
    member: str | None = None  # a file of an archive, a sheet, or an array
    separator: str | None = None
    names: bool = False  # every end is a name, even 7
    partition_keys: tuple[str, ...] = ()  # columns that a folder of parts keeps in its subfolders' names
    allowance: Allowance = field(default_factory=Allowance)
    weights: Weights = field(default_factory=Weights)


def column_pair(columns: str | Sequence | None) -> tuple[str, str] | None:
    if columns is None:
        return None
    names = [str(name).strip() for name in (columns.split(",") if isinstance(columns, str) else columns)]
    if len(names) != 2 or not all(names):
        raise InputError(f"--columns takes two names or numbers, such as from,to or 2,3, not {columns!r}")
    return names[0], names[1]
