"""What the headings of a table say about its columns."""

import re
from collections.abc import Iterator
from itertools import combinations

Pair = tuple[int, int]

_SOURCE_AND_TARGET = (
    "source/target source/destination src/dst src/dest src/tgt src/trg origin/destination from/to von/nach "
    "quelle/ziel origen/destino u/v"
)
_ROLES = (
    "origin/dest start/end head/tail subject/object sender/receiver sender/recipient caller/callee "
    "parent/child follower/followee follower/followed citing/cited ego/alter bait/prey row/col row/column "
    "home/away"
)
_MARKS = "1/2 0/1 a/b i/j x/y s/t h/t left/right"
_PAIRS = [tuple(pair.split("/")) for pair in f"{_SOURCE_AND_TARGET} {_ROLES} {_MARKS}".split()]
_THINGS = (
    "node vertex id name user person friend neighbor neighbour gene protein interactor symbol actor author "
    "character player team airport station city country account address entity item word drug employee "
    "manager tf regulator partner"
)
_VERTEX_WORDS = {*(word for pair in _PAIRS for word in pair if len(word) > 1), *_THINGS.split()}
# A heading that ends in one of these holds an index, a time or a weight.
_LEADING = re.compile(
    r"|unnamed \d+( \d+)?|(.* )?(index|idx|rank|(edge|link|interaction|row|event|record|trip) (id|no|number)|"
    r"time|timestamp|ts|date|datetime|created|year|month|week|day|hour|step|"
    r"weight|score|count|cost|value|amount|distance|length|duration|rating|probability)( (utc|ms|s))?|t|w|no"
)
_ATTRIBUTES = {"type", "kind", "class", "group", "age", "lat", "lon", "lng", "latitude", "longitude", "port"}
_ID_SPACE = re.compile(
    r"(?i).*:(?:start|end)_id\((.*)\)|(person|post|comment|forum|tag|tagclass|place|organisation)\.id"
)


def words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def is_index_time_or_weight(heading: str) -> bool:
    return bool(_LEADING.fullmatch(" ".join(words(heading))))


def names_a_time(heading: str) -> bool:
    return not {"time", "timestamp", "ts", "t", "date", "year", "day", "since"}.isdisjoint(words(heading))


def names_a_vertex(heading: str) -> bool:
    known = [word in _VERTEX_WORDS for word in words(heading) if len(word) > 1 and word.isalpha()]
    is_phrase = " " in heading  # such as Kansas City
    return any(known) and (all(known) or not is_phrase) and not names_a_property(heading)


def names_a_property(heading: str) -> bool:
    return is_index_time_or_weight(heading) or not _ATTRIBUTES.isdisjoint(words(heading))


def id_space(heading: str) -> str | None:
    """The kind of thing that a column of Neo4j or LDBC numbers."""
    return (match[1] or match[2]) if (match := _ID_SPACE.fullmatch(heading)) else None


def source_and_target(header: list[str]) -> Pair | None:
    """The headings that leave no doubt."""
    marked = [
        [column for column, heading in enumerate(header) if re.search(pattern, heading, re.IGNORECASE)]
        # BioGRID's own ids are the only ones that no row lacks.
        for pattern in (r":(START|END)_ID\b", r"^BioGRID ID Interactor [AB]$")
    ]
    for columns in (columns for columns in marked if len(columns) == 2):
        return (
            (columns[1], columns[0]) if ":END_ID" in header[columns[0]].upper() else (columns[0], columns[1])
        )
    bare = ["".join(w for w in words(h) if w.isalpha() and w not in ("id", "node", "vertex")) for h in header]
    for source, target in (pair.split("/") for pair in _SOURCE_AND_TARGET.split()):
        if source in bare and target in bare:
            return bare.index(source), bare.index(target)
    return None


def twins(header: list[str]) -> Iterator[tuple[Pair, bool]]:
    """Headings that differ only as gene1 and gene2 do, or as head and tail. With each pair comes whether it
    speaks of vertices."""
    spelt = list(map(words, header[:64]))
    for (first, one), (second, other) in combinations(enumerate(spelt), 2):
        if not one or len(one) != len(other):
            continue
        differences = [(a, b) for a, b in zip(one, other, strict=True) if a != b]
        if len(differences) != 1 or not {differences[0], differences[0][::-1]} & set(_PAIRS):
            continue
        stem = [a for a, b in zip(one, other, strict=True) if a == b]
        has_third = [{"1": "2", "2": "3", "b": "c", "y": "z"}.get(word, word) for word in other] in spelt[
            second + 1 :
        ]
        is_property = names_a_property(" ".join(stem)) if stem else one[0] in ("0", "start", "x")
        if not (has_third or is_property):
            yield (first, second), not stem or not _VERTEX_WORDS.isdisjoint(stem)
