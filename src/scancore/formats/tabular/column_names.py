"""What the headings of a table say about its columns."""

import re
from collections.abc import Iterator
from itertools import combinations, zip_longest

Pair = tuple[int, int]


def words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


_ENDS = "source/target source/destination src/dst src/dest src/tgt src/trg origin/destination from/to u/v"
_ENDS += " von/nach quelle/ziel origen/destino"
_OTHER_TWINS = (
    "origin/dest start/end head/tail subject/object sender/receiver sender/recipient caller/callee bait/prey "
    "ego/alter parent/child follower/followee citing/cited row/col row/column home/away left/right who/whom "
    "1/2 0/1 a/b i/j x/y s/t h/t"
)
_SOURCE_AND_TARGET = [pair.split("/") for pair in _ENDS.split()]
_TWINS = {frozenset(pair.split("/")) for pair in f"{_ENDS} {_OTHER_TWINS}".split()}
# These say what part a vertex plays, and not what it is.
_ROLES = {word for pair in _TWINS for word in pair if len(word) > 1}
_ROLES |= set(words("node vertex var field friend neighbor neighbour partner manager interactor participant"))
_ACTORS = set(
    words("id name user customer person author actor character player team gene protein symbol city")
)
_ACTORS |= {"country", "airport", "station"}
_THINGS = set(words("item product movie film book song artist paper course group event tag"))

ACTOR, THING = "actor", "thing"
INDEX, TIME, DISTANCE, VALUE = "index", "time", "distance", "value"
# By the last word of the heading.
_NO_VERTEX = {
    INDEX: r"|index|idx|no|unnamed|(edge|link|interaction|row|event|trip) id|index level",
    TIME: r"t|ts|time|timestamp|date|datetime|created|since|year|month|week|day|hour|step",
    DISTANCE: r"dist|distance|length|cost|duration|km|miles",
    VALUE: r"w|weight|score|count|value|amount|price|rating|rank|type|kind|class|age|port|lat|lon",
}


def other_meaning(heading: str) -> str | None:
    """What the column holds, if that is no vertex."""
    spelt = " ".join(word for word in words(heading) if word.isalpha() and word not in ("utc", "ms", "s"))
    ending = (kind for kind, last in _NO_VERTEX.items() if re.fullmatch(f"(.+ )?({last})", spelt))
    return next(ending, None) if spelt or not heading else None


def is_heading(cell: str) -> bool:
    """Whether it is made of words that headings use, or is a default one such as V1."""
    known = [word in _ROLES | _ACTORS | _THINGS for word in _long_words(cell)]
    return all(known) if known else bool(re.fullmatch(r"(?i)(_c|v|x)[ _]?[012]", cell))


def _long_words(heading: str) -> set[str]:
    return {word for word in words(heading) if len(word) > 1 and word.isalpha()}


def id_space(heading: str) -> str | None:
    """The kind of thing that a column of Neo4j or LDBC numbers."""
    match = re.fullmatch(r"(?i).*:(?:start|end)_id\((.*)\)|(\w+)\.id", heading)
    return (match[1] or match[2]) if match else None


def name_one_kind(pair: list[str]) -> bool:
    """As gene1 and gene2 do, user and friend, item and related_item, or headings that say nothing."""
    one, other = (_long_words(id_space(heading) or heading) - {"id", "name"} for heading in pair)
    return not one | other or bool(one & other or (one | other) & _ROLES)


def kind_named(heading: str) -> str | None:
    """THING for what is rated, bought or attended, and ACTOR for who may do that."""
    spelt = {word.removesuffix("id").removesuffix("s") for word in words(heading)}
    return THING if spelt & _THINGS or id_space(heading) else ACTOR if spelt & _ACTORS - {"name"} else None


def source_and_target(header: list[str]) -> Pair | None:
    """The headings that leave no doubt."""
    # BioGRID's own ids are the only ones that no row lacks.
    for pattern in (r".*:(START|END)_ID\b", "BioGRID ID Interactor [AB]$"):
        if len(found := [c for c, cell in enumerate(header) if re.match(pattern, cell, re.IGNORECASE)]) == 2:
            return (found[1], found[0]) if ":END_ID" in header[found[0]].upper() else (found[0], found[1])
    bare = ["".join(w for w in words(h) if w.isalpha() and w not in ("id", "node", "vertex")) for h in header]
    pairs = ((bare.index(a), bare.index(b)) for a, b in _SOURCE_AND_TARGET if a in bare and b in bare)
    return next(pairs, None)


def named_ends(header: list[str]) -> Pair | None:
    return source_and_target(header) or next(twins(header), None)


def twins(header: list[str]) -> Iterator[Pair]:
    """Headings that differ only as gene1 and gene2 do, or as head and tail, and have no third."""
    spelt = list(map(words, header[:64]))
    for (first, one), (second, other) in combinations(enumerate(spelt), 2):
        differences = [frozenset(pair) for pair in zip_longest(one, other) if pair[0] != pair[1]]
        if len(differences) == 1 and differences[0] in _TWINS:
            stem = " ".join(word for word in one if word in other)
            third = [{"1": "2", "2": "3", "b": "c", "y": "z"}.get(word, word) for word in other]
            is_other = other_meaning(stem) if stem else one[0] in ("0", "start", "x")
            if not is_other and third not in spelt[second + 1 :]:
                yield first, second
