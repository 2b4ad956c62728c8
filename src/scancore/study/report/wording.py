"""Numbers and lists as the report writes them."""

import math
from collections.abc import Iterable

_LISTED = 4
_BYTE_UNITS = ("B", "KiB", "MiB", "GiB", "TiB")


def decimals(value: float) -> int:
    """The places that give a positive number three significant digits."""
    return max(2 - math.floor(math.log10(float(f"{value:.3g}"))), 0)


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:,.{decimals(value)}f}" if value > 0 else "0"


def rounded_count(count: int, noun: str) -> str:
    """Such as 117M edges."""
    if count < 10**6:
        return counted(count, noun)
    return f"{figure(count / 10**6)}M {noun}s"


def size(count: float) -> str:
    power = min(max(int(count).bit_length() - 1, 0) // 10, len(_BYTE_UNITS) - 1)
    return f"{figure(count / 1024**power)} {_BYTE_UNITS[power]}"


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 10 else 1 if ratio < 100 else 0}f}\N{MULTIPLICATION SIGN}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], conjunction: str = "and") -> str:
    """The distinct names; of a long list, the first few."""
    items = list(dict.fromkeys(names))
    if len(items) > _LISTED + 1:
        items[_LISTED:] = [f"{len(items) - _LISTED} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def one_line(text: str) -> str:
    """Control characters, line breaks among them, spelt out."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
