"""Slurm's host lists, such as tux[0-3,12],x1."""

import re
from itertools import product
from math import prod

from scancore.network.tree import MAX_LEAVES
from scancore.support.errors import InputError

_RANGE = r"[0-9]{1,18}(?:-[0-9]{1,18})?"
_HOST = re.compile(rf"(?:[^\[\],;=\s]|\[{_RANGE}(?:,{_RANGE})*\])+")


def expand_hosts(text: str) -> list[str]:
    if _HOST.sub("", text).replace(",", "").strip():
        raise InputError(f"{text[:80]!r} is not a host list like tux[0-3,12],x1")
    hosts: list[str] = []
    for host in _HOST.findall(text):
        parts = re.split(r"[\[\]]", host)
        spans = [_spans(part) for part in parts[1::2]]
        if len(hosts) + prod(sum(len(numbers) for numbers, _ in bracket) for bracket in spans) > MAX_LEAVES:
            raise InputError(f"{text[:80]!r} lists more than {MAX_LEAVES} hosts")
        choices = [[part] for part in parts]
        choices[1::2] = [
            [f"{n:0{width}}" for numbers, width in bracket for n in numbers] for bracket in spans
        ]
        hosts += map("".join, product(*choices))
    return hosts


def _spans(bracket: str) -> list[tuple[range, int]]:
    """The ranges in 0-3,08-12, each with the width to which its numbers are padded."""
    spans = []
    for span in bracket.split(","):
        low, _, high = span.partition("-")
        if int(high or low) < int(low):
            raise InputError(f"the range [{span}] runs backwards")
        spans.append((range(int(low), int(high or low) + 1), len(low)))
    return spans
