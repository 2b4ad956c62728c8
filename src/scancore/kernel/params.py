"""Parameters as an axis of a study: each combination of their values is a variant."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from scancore.kernel.variant import Variant
from scancore.support.errors import InputError

Grid = Mapping[str, list[Any]]

_MOST_COMBINATIONS = 1000
_LONGEST_NAME = 120  # it goes into a file's name, with the rest of a cell
_FLAGS = {"true": True, "false": False}


def combinations(variant: Variant, grid: Grid) -> list[Variant]:
    """They have names such as mine-block_64. Without parameters, the variant is its own only one."""
    if not grid:
        return [variant]
    if (count := math.prod(map(len, grid.values()))) > _MOST_COMBINATIONS:
        raise InputError(f"the parameters give {count:,} combinations; the limit is {_MOST_COMBINATIONS:,}")
    check_params(variant, grid)
    found = []
    for values in product(*grid.values()):
        params = dict(zip(grid, values, strict=True))
        name = variant.name + "".join(f"-{key}_{as_text(value)}" for key, value in params.items())
        if len(name) > _LONGEST_NAME:
            raise InputError(f"the name {name} has over {_LONGEST_NAME} letters; shorten its parts")
        found.append(replace(variant, name=name, params=params, family=variant.name))
    return found


def check_params(variant: Variant, grid: Grid) -> None:
    for name, values in grid.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise InputError(f"{name!r} cannot name a parameter; use letters, digits and _")
        if variant.ours and name not in variant.tunable:
            known = ", ".join(variant.tunable) or "none"
            raise InputError(f"{variant.name} has no parameter {name}; it has {known}")
        for value in values:
            if variant.ours and not (type(value) is int and 0 < value < 2**24):
                raise InputError(f"{name} must be a whole number from 1 to {2**24 - 1:,}, not {value!r}")
            if not re.fullmatch(r"[\w.+-]+", as_text(value), re.ASCII):
                raise InputError(
                    f"{name} must be a number, or a word of letters, digits and _.+-, not {value!r}"
                )


def parse_grid(assignments: Iterable[str]) -> Grid:
    """From words such as tile=1024,4096."""
    grid: dict[str, list[Any]] = {}
    for assignment in assignments:
        name, _, texts = assignment.partition("=")
        if not texts:
            raise InputError(f"--param: {assignment!r} is not NAME=VALUE")
        values = [*grid.get(name, []), *(_value(text.strip()) for text in texts.split(","))]
        grid[name] = list(dict.fromkeys(values))
    return grid


def as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _value(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return _FLAGS.get(text.lower(), text)
