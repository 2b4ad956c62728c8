"""What the caller of a reader asked for, and what the reader has to say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real

from scancore.formats.compression import Allowance
from scancore.formats.kinds import Doubt
from scancore.formats.registry import parse_format
from scancore.formats.values import REPEATS, Values
from scancore.support.errors import InputError
from scancore.support.parallel import thread_count


@dataclass(frozen=True)
class Request:
    """One for each reading. None means: judge from the input."""

    threads: int
    forward_arcs_only: bool = False
    format: str | None = None
    columns: tuple[str, str] | None = None
    header: bool | None = None
    member: str | None = None  # a file of an archive, a sheet, or an array
    two_mode: bool | None = None
    separator: str | None = None
    names: bool = False  # every end is a name, even 7
    first_row: int | None = None  # the vertex of the first of lists that do not start with their own
    comments: bool = False  # every line that starts with # or % is a comment
    partition_keys: tuple[str, ...] = ()  # columns that a folder of parts keeps in its subfolders' names
    allowance: Allowance = field(default_factory=Allowance)
    values: Values = field(default_factory=Values)
    remarks: list[str] = field(default_factory=list)  # the graph's notes hold this very list

    @classmethod
    def asked(
        cls,
        format: str | None = None,
        columns: str | Sequence | None = None,
        forward_arcs_only: bool = False,
        threads: int | None = None,
        header: bool | None = None,
        member: str | None = None,
        min_weight: float | None = None,
        weight: str | int | None = None,
        weights: bool = True,
        repeated: str = "sum",
        two_mode: bool | None = None,
        keep_weights: bool = False,
    ) -> "Request":
        """The options of `scancore.read`, checked. Weights that are not to be kept are not loaded."""
        layout = parse_format(format) if format is not None else {}
        if header not in (None, True, False) or header not in (None, layout.setdefault("header", header)):
            raise InputError(f"header must be True or False, and agree with the format; it is {header!r}")
        if min_weight is not None and not (isinstance(min_weight, Real) and not math.isnan(min_weight)):
            raise InputError(f"--min-weight must be a number, not {min_weight!r}")
        if not isinstance(weights, bool) or two_mode not in (None, True, False):
            raise InputError("weights and two_mode are True or False; to name a column, use --weight")
        if not weights and (min_weight is not None or weight is not None):
            raise InputError("--no-weights ignores the values that --min-weight and --weight are about")
        if repeated not in REPEATS:
            raise InputError(f"--repeated is {' or '.join(REPEATS)}, not {repeated!r}")
        if repeated == "count" and (weight is not None or not weights):
            raise InputError("--repeated count makes the weights, so leave out --weight and --no-weights")
        least = None if min_weight is None else float(min_weight)
        column = None if weight is None else str(weight)
        values = Values(least, column, not weights or repeated == "count", keep_weights, repeated)
        choices = {"columns": _column_pair(columns), "member": member, "two_mode": two_mode, **layout}
        return cls(thread_count(threads), forward_arcs_only, values=values, **choices)

    def remark(self, text: str) -> None:
        """Tell the user what was skipped or assumed."""
        if text not in self.remarks:
            self.remarks.append(text)

    def doubt(self, text: str) -> None:
        self.remark(Doubt(text))

    @property
    def counts_columns(self) -> bool:
        """Whether a column is given by its number, which leaves out a frame's index."""
        return any(map(str.isdecimal, [*(self.columns or ()), self.values.column or ""]))

    def refuse_all_but(self, choices: str, what: str) -> None:
        """`choices` are those that apply to this input."""
        for choice, users in _USERS.items():
            if getattr(self, choice) is not None and choice not in choices:
                raise InputError(f"--{choice} is for {users}, and this is {what}")
        if self.two_mode and "modes" not in choices:
            raise InputError(f"--two-mode is for tables, lists and matrices, and this is {what}")


_USERS = {
    "columns": "edge lists and other tables",
    "header": "tables in text or Excel",
    "member": "archives, folders, workbooks, .npz and .mat",
}


def _column_pair(columns: str | Sequence | None) -> tuple[str, str] | None:
    if columns is None:
        return None
    names = [str(name).strip() for name in (columns.split(",") if isinstance(columns, str) else columns)]
    if len(names) != 2 or not all(names):
        raise InputError(f"--columns takes two names or numbers, such as from,to or 2,3, not {columns!r}")
    return names[0], names[1]
