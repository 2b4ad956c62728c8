"""The table of formats. This loads no numba, so the workflow's config can check their names."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scancore.support.errors import InputError

# What a reader is given: the text as it streams by, a file in which it can seek, or a path.
TEXT, FILE, PATH = "text", "file", "path"
TABLES = ("edges", "adjlist", "matrix")  # the ways to read rows and columns, however they are stored
MARKUP = ("graphml", "gml")  # the outputs that have room for attributes


class Format(NamedTuple):
    reader: str  # module:function within this package
    suffixes: str = ""
    signature: bytes = b""  # a pattern for the start of the content
    given: str = TEXT
    choices: str = ""  # which of --columns, --header and --member it takes, and "modes" for --two-mode


_COMMENTS = rb"(?>(?:\s*+[%#][^\r\n]*+)*)\s*+"
_XML = rb"(?s)\s*(?=<)(?:<[?!].*?)?<(?:\w+:)?%s[\s>]"
FORMATS = {
    "edges": Format(
        "tabular.edge_list:read", ".txt .tsv .csv .edges .edgelist .el", choices="columns header modes"
    ),
    "adjlist": Format("tabular.lists:read", ".adjlist", choices="header modes"),
    "matrix": Format("tabular.matrix:read", ".adj", choices="header modes"),
    "mtx": Format("matrix_market:read", ".mtx .mm", rb"(?i)\s*%+ *MatrixMarket", choices="modes"),
    "metis": Format("metis:read", ".graph .mgraph .metis"),
    "sif": Format("interactions:read_sif", ".sif", rb"(?:\S+[ \t]+(?:pp|pd)[ \t]+[^\r\n]+\s+){3}"),
    "mitab": Format(
        "interactions:read_mitab",
        ".mitab",
        _COMMENTS + rb"(?:(?:[A-Za-z][\w/ -]*:[^\t\r\n]+|-)\t){2}(?:[^\t\r\n]*\t){12}",
    ),
    "pajek": Format(
        "pajek:read",
        ".net .paj",
        rb"(?i)(?>(?:\s*+(?:[%#]|/\*|\*(?!vertices)[a-z])[^\r\n]*+)*)\s*\*vertices\s+\d",
        choices="modes",
    ),
    "gml": Format(
        "gml:read",
        ".gml",
        rb'(?>(?:\s*+(?:#[^\r\n]*+|\w+ +(?:"[^"]*"|[\d.]+)))*)\s*graph\s*\[',
    ),
    "graphml": Format("xml_graphs:read", ".graphml", _XML % b"graphml"),
    "gexf": Format("xml_graphs:read", ".gexf", _XML % b"gexf"),
    "json": Format(
        "json_graphs:read",
        ".json .cyjs",
        rb'\s*(\{\s*["}]|\[\s*(\{|\]|\[\s*["\d]|"[^"]*"\s*[,\]]|\d+\s*,(?![^\n]*\][ \t]\S)))',
    ),
    "lgl": Format(
        "stanzas:read_lgl", ".lgl", rb"(?:# \S+\r?\n(?>(?:[^\s#\d][^\s,;]*(?: [-+.\de]+)?\r?\n)+)){2}"
    ),
    "multiline": Format("stanzas:read_multiline", "", _COMMENTS + rb"(?>(?:\S+ \d+\r?\n)+)\S+ \{['}]"),
    "dl": Format("ucinet:read", ".dl", rb"(?i)\s*dl[\s,]+(?:n[rcm]?\s*=?\s*\d|format\b)", choices="modes"),
    "dimacs": Format(
        "tagged:read_dimacs",
        ".col .clq .gr .dimacs",
        rb"(?>(?:\s*+[c%#][^\r\n]*+)*)\s*p\s+(?:edges?|col|clq|sp|max|min|asn|mat|tw|td|ds|cep)\s+\d+\s+\d",
    ),
    "tve": Format(
        "tagged:read_tve",
        ".lg",
        _COMMENTS + rb"(?:t[ \t][^\r\n]*+\s+v\s+\d|(?:v[ \t]+\d+[ \t]+\S[^\r\n]*+\s+){2})",
    ),
    "ligra": Format("ligra:read", "", rb"\s*(?:Weighted)?AdjacencyGraph\s+\d"),
    "npy": Format("arrays:read_npy", ".npy", rb"\x93NUMPY", FILE, "columns modes"),
    "npz": Format("arrays:read_npz", ".npz", b"", FILE, "columns member modes"),
    "mat": Format("arrays:read_mat", ".mat", rb"MATLAB \d\.\d MAT-file", FILE, "columns member modes"),
    "xlsx": Format("tabular.excel:read", ".xlsx .xlsm", b"", FILE, "columns header member modes"),
    "parquet": Format(
        "tabular.parquet:read", ".parquet", rb"(?s)PAR1.{0,4090}?[\x00-\x08]", PATH, "columns modes"
    ),
    "ppscan": Format("ppscan:read", given=PATH),
    "bvgraph": Format("bvgraph:read", given=PATH),
    "store": Format("read:read_store", ".csr", rb"(?s)SCANCSR\n.{0,4088}?[\x00-\x08]", PATH),
    "counts": Format("read:read_store", ".counts", rb"(?s)SCANCNT\n.{0,4088}?[\x00-\x08]", PATH),
}
MAPPED = ("store", "counts")  # opened in place, with the notes of the graph that was saved
BY_SUFFIX = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes.split()}
PACKING_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}

# The formats that can be written, each with its usual suffix.
SUFFIXES = {
    "store": ".csr",
    "edges": ".txt",
    "csv": ".csv",
    "parquet": ".parquet",
    "mtx": ".mtx",
    "graphml": ".graphml",
    "gml": ".gml",
    "ppscan": "",
}
NUMBERED_FROM = {"mtx": 1, "ppscan": 0}  # the others keep the ids
ALIASES = {
    **dict.fromkeys(("edgelist", "edge-list", "snap", "konect", "csv", "tsv"), "edges"),
    **{"matrix-market": "mtx", "pscan": "ppscan", "webgraph": "bvgraph", "csr": "store"},
    **{"adjacency-list": "adjlist", "adjacency-matrix": "matrix", "ucinet": "dl", "excel": "xlsx"},
}
_UNREAD_SUFFIXES = (
    ".jsonl .dot .gv .xml .xgmml .cx .gdf .gt .xls .ods .h5 .hdf5 .feather .arrow .orc .pkl "
    ".pickle .gpickle .rds .sqlite .db .html .pdf .png .svg .jpg .tar .tgz .7z .rar"
)
# Each sets one field of a Request.
_TEXT_OPTIONS = {
    "header": ("header", True),
    "no-header": ("header", False),
    "names": ("names", True),
    "comments": ("comments", True),
    "from-0": ("first_row", 0),
    "from-1": ("first_row", 1),
    **{name: ("separator", mark) for name, mark in SEPARATORS.items()},
}


def split_suffix(name: str | Path) -> tuple[str, str]:
    """The suffixes of the format and of the compression in lower case, such as (".csv", ".gz")."""
    path = Path(str(name).lower())
    return (Path(path.stem).suffix, path.suffix) if path.suffix in PACKING_SUFFIXES else (path.suffix, "")


def format_promised_by(name: str | Path) -> str | None:
    """The format that a file of this name is expected to have, whether or not scancore knows it."""
    suffix = split_suffix(name)[0]
    return suffix[1:] if suffix in _UNREAD_SUFFIXES.split() else BY_SUFFIX.get(suffix)


def check_table_name(path: str | Path, also: Sequence[str] = ()) -> None:
    """`also` are further formats that the caller can write."""
    suffix, compression = split_suffix(path)
    if format_promised_by(path) not in (None, "edges", "parquet", *also):
        *others, last = (f".{name}" for name in ("tsv", "csv", "parquet", *also))
        raise InputError(f"cannot write a table as {suffix}; name the file {', '.join(others)} or {last}")
    if suffix == ".parquet" and compression:
        raise InputError(f"cannot write {path}: Parquet is compressed already, so leave out {compression}")


def parse_format(text: str) -> dict[str, Any]:
    """The fields of a Request that a value of --format sets."""
    name = ALIASES.get(text.lower(), text.lower())
    option = f"-({'|'.join(_TEXT_OPTIONS)})"
    if name in FORMATS:
        return {"format": name}
    if not (match := re.fullmatch(f"(edges|adjlist|matrix)(?:{option})+", name)):
        raise InputError(
            f"unknown format {text!r}; choose one of {', '.join(FORMATS)}. "
            f"The first three may be followed by any of -{', -'.join(_TEXT_OPTIONS)}"
        )
    return dict((_TEXT_OPTIONS[found] for found in re.findall(option, name)), format=match[1])


def written_format(name: str) -> str:
    """The format that a name stands for, in any letter case."""
    meant = name.lower() if name.lower() in SUFFIXES else ALIASES.get(name.lower(), name)
    if meant not in SUFFIXES:
        raise InputError(f"cannot write the format {meant!r}; choose one of {', '.join(SUFFIXES)}")
    return meant
