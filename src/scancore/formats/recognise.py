"""Judge a file's format from its first bytes and its name, or say what it is instead."""

import codecs
import re
from pathlib import Path

from scancore.formats import metis
from scancore.formats.folders import DEGREES, NEIGHBOURS, companion
from scancore.formats.parser import Text, refuse_nul
from scancore.formats.registry import BY_SUFFIX, FORMATS, TABLES, TEXT, split_suffix
from scancore.formats.request import Request
from scancore.formats.tabular import edge_list, lists, matrix
from scancore.formats.tabular.sample import Sample, take_sample
from scancore.support.errors import InputError

_SIGNATURE_BYTES = 1 << 16
_FAILED_DOWNLOADS = {
    rb"version https://git-lfs": "this is a Git LFS pointer, not the data; fetch that with `git lfs pull`",
    rb"(?i)\s*<(!doctype html|html|head)\b": "this is an HTML page, such as a failed download leaves",
}
_NO_GRAPHS = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image, not a graph",
    rb"%PDF-\d": "a PDF document, not a graph",
    rb"\x80[\x02-\x05]": "a Python pickle, which can run code and is never opened; export an edge list",
    rb"\xd0\xcf\x11\xe0": "an old Office document; save the sheet as .xlsx or CSV",
    rb"\x89HDF": "HDF5, which is not read; export an edge list",
    rb"\s*<(\?xml|svg\s|\w+\s+xmlns)": "XML, but not a graph in GraphML or GEXF",
    rb"(strict )?(di)?graph[^\n{]{0,80}\{\s": "a DOT file, which is not read; export GraphML or an edge list",
    rb"(?>(\s*+c[^\n]*+)*)\s*p\s+w?cnf\s": "a logical formula in DIMACS CNF, not a graph",
    rb"#! ?/": "a script, not a graph",
    rb"(?>(\s*+([#;][^\n]*+|\[[\w. -]+\]\r?\n))*)(\s*+[A-Za-z_][\w.-]* *=[^\n\t,]*+\n){2}": (
        "a list of settings, not a graph"
    ),
}


def by_path(path: Path) -> str | None:
    """The formats that are pairs of files."""
    if path.name in (DEGREES, NEIGHBOURS):
        return "ppscan"
    if path.suffix.lower() == ".properties" or (not path.exists() and companion(path, ".graph").exists()):
        return "bvgraph"
    return None


def is_tar(text: Text) -> bool:
    return text.head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in text.head[:512]


def is_named_like_an_archive(path: Path) -> bool:
    return bool({".zip", ".tar", ".tgz"} & set(split_suffix(path)))


def by_content(path: Path, text: Text, name: str, request: Request) -> str:
    """`name` is the file's, or that of the member of a zip."""
    start, suffix = text.head[:_SIGNATURE_BYTES], split_suffix(name)[0]
    for pattern, cause in _FAILED_DOWNLOADS.items():
        if re.match(pattern, start):
            raise InputError(cause)
    signed = (
        name for name, format in FORMATS.items() if format.signature and re.match(format.signature, start)
    )
    format = next(signed, None)
    if not (format in ("npy", "mat", "parquet") and request.format in TABLES):  # they hold either
        format = request.format or format or _by_suffix(path, text, suffix)
    if format in ("sif", "mitab") and request.columns and not request.format:
        format = "edges"
    if format is None:
        for pattern, what in _NO_GRAPHS.items():
            if re.match(pattern, start):
                raise InputError(f"this is {what}")
    if format is None or FORMATS[format].given == TEXT:
        _refuse_binary(text)
    return format or _by_rows(text, request, BY_SUFFIX.get(suffix))


def _by_suffix(path: Path, text: Text, suffix: str) -> str | None:
    """Most suffixes also stand on plain edge lists, and so decide nothing."""
    is_binary, format = bool(re.search(rb"[\x00-\x08]", text.head[:4096])), BY_SUFFIX.get(suffix, "edges")
    if suffix == ".graph":
        starts_as_text = re.match(rb"\s*(%[ -~\t]*[\r\n]|\d+\s+\d+\s)", text.head)
        if sum((is_binary, not starts_as_text, companion(path, ".properties").exists())) >= 2:
            return "bvgraph"
    is_damaged = FORMATS[format].given != TEXT and (is_binary or len(text.head) < 6)
    is_damaged |= format in ("gml", "graphml", "gexf", "json", "pajek", "dl") and not text.head.strip()
    return format if format in ("mtx", "metis", "lgl", "store", "parquet") or is_damaged else None


def _by_rows(text: Text, request: Request, by_suffix: str | None) -> str:
    if request.columns:
        return "edges"
    if by_suffix in ("sif", "adjlist") and request.header is None:
        is_wide = any(len(line.split()) > 2 for *_, line in text.lines() if not line.startswith("#"))
        if is_wide or by_suffix == "adjlist":
            return by_suffix
    if request.header is None and metis.fits(text):
        return "metis"
    sample = take_sample(text, request)
    if request.header is None and _lacks_only_banner(sample):
        return "mtx"
    _refuse_prose(sample)
    return table_format(sample, request)


def table_format(sample: Sample, request: Request) -> str:
    if request.columns or sample.declares_edges or edge_list.is_transposed(sample, request):
        return "edges"
    if matrix.find_labels(sample.table, sample.complete, request.header):
        return "matrix"
    return "adjlist" if lists.fits(sample, request) else "edges"


def _lacks_only_banner(sample: Sample) -> bool:
    """Whether rows open with a square matrix's size. In an edge list, that would be the only weighted row."""
    content = "\n".join(" ".join(row.text.split()) for row in sample.rows)
    match = re.fullmatch(r"(\d{1,19}) \1 \d+((?:\n\d{1,19} \d{1,19})+)", content)
    return match is not None and max(map(int, match[2].split())) <= int(match[1])


def _refuse_binary(text: Text) -> None:
    if text.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("the text is UTF-16 or UTF-32; save the file as UTF-8")
    if len(re.findall(rb"[\x01-\x08\x0e-\x1a]", text.head[:4096])) > 8:
        raise InputError("this is binary data, not a graph in a format that is read")
    refuse_nul(text.head, 1)


def _refuse_prose(sample: Sample) -> None:
    def is_sentence(line: str) -> bool:
        words = [word.strip(".,;:!?'\"()") for word in line.split()]
        is_running = len(words) >= 4 and not re.search(r"[\t|]|[,;][^\s\d\"]|^\W*\d+\W+\d", line)
        return is_running and 2 * sum(word.isalpha() and word.islower() for word in words) > len(words)

    sentences = [row.text for row in sample.rows[:200] if is_sentence(row.text)]
    if 2 * len(sentences) >= len(sample.rows[:200]) and any(
        re.search(r"\w[.!?](\s|$)", s) for s in sentences
    ):
        raise InputError("this is prose, not a graph; if its rows are edges after all, use --format edges")
