"""Names that may be no vertices: the plain cases are refused, the rest remarked on."""

import re
import unicodedata
from bisect import bisect_left

from scancore.formats.kinds import MISSING, whole_number
from scancore.formats.parser.edge_builder import Names
from scancore.formats.tabular import column_names
from scancore.formats.tabular.header import BOTH_FLAGS
from scancore.support.errors import InputError

# What stands among integer ids by accident: a missing value, a total, a number with something stuck to it.
_NO_ID = re.compile(r"(?i)#.*|(grand )?total:?|sum|\(?\d+\s.*|[\d.]+e\+\d+|[\W\d_]*")
_OTHER_NUMBER = re.compile(r"-?\d+([.,]\d+(E\+\d+)?|([,\s]\d{3})+)")


def refuse_header_among_names(names: Names, pair: list[str], is_judged: bool) -> None:
    """`pair` holds the headings of the two ends."""
    found = [bisect_left(names.texts, heading) for heading in pair]
    if [names.texts[index : index + 1] for index in found] != [[name] for name in pair]:
        return
    first, second = names.places[found]
    if first == second:
        raise InputError(f"line {first}: the header comes again; delete it, or use --format edges-names")
    if is_judged and not column_names.source_and_target(pair):
        raise InputError(f"the first row looks like a header, yet its names are vertices too; {BOTH_FLAGS}")


def stray_words(names: Names, vertices: int, format: str) -> list[str]:
    """Ids that were meant to be integers, and are not."""
    # The names are sorted, so those that start with a sign or a digit stand together.
    start, end = bisect_left(names.texts, "+"), bisect_left(names.texts, ":")
    others = [index for index in range(start, end) if not _is_integer_like(names.texts[index])]
    are_few = 2 * (len(others) + len(names.texts) - end + start) < vertices
    words = [*range(start), *others, *range(end, len(names.texts))] if are_few else others
    if not words:
        return []
    first = names.earliest(words)
    if are_few and all(_NO_ID.fullmatch(names.texts[i]) or MISSING.fullmatch(names.texts[i]) for i in words):
        raise InputError(
            f"{names.show(first)} stands among integer ids and is not one; "
            f"mend it, or use --format {format}-names"
        )
    if are_few or (names.codes[first] == 0 and _OTHER_NUMBER.fullmatch(names.texts[first])):
        return [f"{names.show(first)} is no integer, so all ids are read as names"]
    return []


def lookalikes(names: Names) -> list[str]:
    if all(map(str.isascii, names.texts)):
        return []
    spellings: dict[str, int] = {}
    for index, name in enumerate(names.texts):
        if (twin := spellings.setdefault(unicodedata.normalize("NFC", name), index)) != index:
            first, later = sorted((twin, index), key=names.places.__getitem__)
            return [
                f"{names.show(later)} is encoded otherwise on line {names.places[first]}; "
                "they are two vertices"
            ]
    return []


def _is_integer_like(name: str) -> bool:
    return (name.isascii() and name.lstrip("+-").isdigit()) or whole_number(name) is not None
