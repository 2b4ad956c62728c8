"""Ways to know that a downloaded file is whole: published checksums, and its compression's trailer."""

import bz2
import gzip
import hashlib
import lzma
import re
import sys
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from scancore.support.addresses import expanded, public

GZIP_MAGIC = b"\x1f\x8b"
PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504, *range(520, 525)}  # 52x are Cloudflare's
_OPENERS: dict[bytes, Callable[[Path], Any]] = {
    GZIP_MAGIC: gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_BLOCK = 1 << 20


def checksum(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()


def has_trailer(path: Path) -> bool | None:
    """Whether a compressed file unpacks to its end. None for any other file."""
    with path.open("rb") as file:
        opening = file.read(8)
    for magic, unpack in _OPENERS.items():
        if opening.startswith(magic):
            try:
                with unpack(path) as content:
                    while content.read(_BLOCK):
                        pass
            except (EOFError, OSError, zlib.error, lzma.LZMAError):
                return False
            return True
    return None


def published_md5(url: str, timeout_s: tuple[int, int]) -> str | None:
    """LAW lists the files of a BVGraph, its transpose and its other orders in NAME/NAME.md5sums."""
    file = PurePosixPath(urlsplit(url).path)
    if file.suffix not in (".graph", ".properties"):
        return None
    name = file.parent.name if file.stem.startswith(f"{file.parent.name}-") else file.stem
    address = urljoin(url, f"./{name}.md5sums")
    retry = urllib3.Retry(
        3, status_forcelist=PASSING_STATUSES, respect_retry_after_header=False, backoff_factor=1
    )
    with requests.Session() as session:
        session.mount(expanded(address), HTTPAdapter(max_retries=retry))
        try:
            with session.get(expanded(address), stream=True, timeout=timeout_s) as response:
                listing = response.raw.read(_BLOCK, decode_content=True) if response.ok else b""
        except (requests.RequestException, urllib3.exceptions.HTTPError):
            problem = f"{public(address)} cannot be fetched, so {file.name} is not checked against it"
            print(problem, file=sys.stderr)
            return None
    line = rb"^([0-9a-f]{32}) [ *](?:\./)?%b\r?$" % re.escape(unquote(file.name).encode())
    return match[1].decode() if (match := re.search(line, listing, re.MULTILINE)) else None
