"""The names in braces that a command's arguments may hold."""

import re
from collections.abc import Iterable, Mapping

PLACEHOLDERS = ("graph", "output", "eps", "mu", "threads", "gpus", "scratch")
SECONDS_PER_UNIT = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}

# {{name}} stands for the text {name}, and a shell's ${name} is left alone.
_BRACES = re.compile(r"\{(\{\w+\})\}|(?<!\$)\{([A-Za-z_]\w*)\}")


def named_in(arguments: Iterable[str]) -> set[str]:
    return {match[2] for argument in arguments for match in _BRACES.finditer(argument) if match[2]}


def filled(arguments: Iterable[str], values: Mapping[str, object]) -> list[str]:
    return [_BRACES.sub(lambda match: match[1] or str(values[match[2]]), argument) for argument in arguments]
