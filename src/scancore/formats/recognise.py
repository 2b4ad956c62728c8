"""Judge a file's format from its first bytes and its name, or say what it is instead."""

import codecs
import re
from itertools import islice
from pathlib import Path

from scancore.formats import bvgraph, matrix_market, metis, ppscan
from scancore.formats.compression import split_suffix
from scancore.formats.text import LINE_END, Text
from scancore.graph import store
from scancore.support.errors import InputError

_BY_SUFFIX = {".mtx": "mtx", ".mm": "mtx", ".graph": "metis", ".mgraph": "metis", ".metis": "metis"}
_BINARY = {"store": (store.MAGIC, store.SUFFIX), "parquet": (b"PAR1", ".parquet")}
_FAILED_DOWNLOADS = {
    rb"version https://git-lfs": "this is a Git LFS pointer, not the data; fetch that with `git lfs pull`",
    rb"(?i)\s*<(!doctype html|html|head)\b": "this is an HTML page, such as a failed download leaves",
}
_OTHER_FORMATS = {
    rb"\s*<(\?xml|graphml|gexf)": "this is XML (GraphML or GEXF), which is not read; export an edge list",
    rb'\s*(\{\s*"|\[\s*[\[{])': "this is JSON, which is not read; export an edge list",
    rb"(?i)\*vertices\s+\d": "this is a Pajek file, which is not read; export an edge list",
    rb"(Creator .*\s+)?(Version .*\s+)?graph\s*\[": "this is GML, which is not read; export an edge list",
    rb"(strict )?(di)?graph[^\n{]{0,80}\{\s": "this is a DOT file, which is not read; export an edge list",
    rb"(c\b.*\n)*+p \w+ \d+ \d+\s+(c\b.*\n)*+[ae] \d": "DIMACS is not read; export an edge list",
    rb"(?s).{257}ustar[\0 ]": "this is a tar archive; unpack it and name the graph's file",
}


def by_path(path: Path) -> str | None:
    """The formats that are folders or pairs of files."""
    if path.is_dir():
        return "parquet" if any(path.glob("*.parquet")) and not (path / ppscan.DEGREES).exists() else "ppscan"
    if path.name in (ppscan.DEGREES, ppscan.NEIGHBOURS):
        return "ppscan"
    if path.suffix.lower() == ".properties" or (
        not path.exists() and bvgraph.companion(path, ".graph").exists()
    ):
        return "bvgraph"
    return None


def by_content(path: Path, text: Text, name: str) -> str:
    """`name` is the file's, or that of the member of a zip."""
    suffix = split_suffix(name)[0]
    for format, (magic, usual_suffix) in _BINARY.items():
        if suffix == usual_suffix or (text.head.startswith(magic) and _is_binary(text)):
            return format
    if suffix == ".graph":
        starts_as_text = re.match(rb"\s*(%[ -~\t]*[\r\n]|\d+\s+\d+\s)", text.head)
        signs = (_is_binary(text), not starts_as_text, bvgraph.companion(path, ".properties").exists())
        if sum(signs) >= 2:
            return "bvgraph"
    if matrix_market.BANNER.match(text.head):
        return "mtx"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    refuse_binary(text)
    rows = [line.split() for *_, line in islice(text.lines(), 200) if line.strip() and line[0] not in "%#"]
    if matrix_market.lacks_only_banner(rows):
        return "mtx"
    return "metis" if metis.fits(text) else "edges"


def refuse_other_content(text: Text, format_is_given: bool) -> None:
    for pattern, cause in (_FAILED_DOWNLOADS | ({} if format_is_given else _OTHER_FORMATS)).items():
        if re.match(pattern, text.head[:4096]):
            raise InputError(cause)


def refuse_binary(text: Text) -> None:
    if text.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("the text is UTF-16 or UTF-32; save the file as UTF-8")
    if (nul := text.head.find(b"\0")) >= 0:
        line = len(LINE_END.findall(text.head, 0, nul)) + 1
        raise InputError(f"line {line}: there is a NUL byte, so the file is corrupt or not UTF-8 text")


def _is_binary(text: Text) -> bool:
    return bool(re.search(rb"[\x00-\x08]", text.head[:4096]))
