"""What the caller of a reader asked for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    threads: int
    forward_arcs_only: bool = False
    columns: tuple[str, str] | None = None
    # The rest is for edge lists, where None means: judge from the file.
    separator: str | None = None
    header: bool | None = None
    names: bool = False
