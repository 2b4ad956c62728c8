"""Fetch one file over HTTP, so that its final name only ever holds the whole of it.

Beside NAME stand NAME.part and NAME.part.json while it is incomplete, and NAME.sha256 afterwards.
"""

import os
import re
import shutil
import sys
import time
from contextlib import suppress
from http.client import IncompleteRead
from io import BytesIO
from pathlib import Path
from typing import IO, NamedTuple

import requests
import urllib3

from scancore.study.datasets.catalogue import checksum_file, pinned_checksum
from scancore.study.datasets.integrity import (
    GZIP_MAGIC,
    PASSING_STATUSES,
    checksum,
    has_trailer,
    published_md5,
)
from scancore.study.datasets.partial_file import PartialFile
from scancore.support.addresses import expanded, identity
from scancore.support.errors import InputError, ScancoreError
from scancore.support.files import atomic_output, write_text
from scancore.support.memory import format_size
from scancore.support.progress import progress

_TIMEOUT_S = (15, 60)  # to connect, and between two reads
_ATTEMPTS = 5
_LONGEST_WAIT_S = 3600
_BLOCK, _OPENING = 1 << 20, 512
# No reader knows these. Other words in Content-Encoding, such as UTF-8, are a server's harmless mistake.
_UNREADABLE_CODINGS = {"br", "compress", "x-compress"}
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body|meta|script)", re.IGNORECASE
)


class DownloadError(ScancoreError):
    """The file could not be fetched, or is not the one expected."""


class _Interrupted(Exception):
    """A fault that another attempt may not meet."""

    def __init__(self, cause: str, wait_s: float = 0) -> None:
        super().__init__(cause)
        self.wait_s = wait_s


_PASSING_FAULTS = (_Interrupted, requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError)


class _Expected(NamedTuple):
    """What is known of the file beforehand."""

    sha256: str | None  # from the catalogue, or else from the first download
    md5: str | None

    def is_met_by(self, path: Path) -> bool:
        return any(known and checksum(path, name) == known for name, known in self._asdict().items())


def download(url: str, path: Path, sha256: str | None = None) -> str:
    """Fetch `url` into `path` and return its SHA-256. Attempts that get further than the last are free."""
    part, record = PartialFile(url, path.with_name(path.name + ".part")), checksum_file(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        expected = _Expected(
            sha256.lower() if sha256 else pinned_checksum(path, url), published_md5(url, _TIMEOUT_S)
        )
        _complete(part, expected)
        try:
            if part.origin["encoding"] and not expected.is_met_by(part.path):
                _decode(part)
            found = _verify(part, expected, None if sha256 else record)
            write_text(record, f"# {identity(url)}\n{found}  {path.name}\n")
            part.path.replace(path)
        except DownloadError:
            part.discard()
            raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {os.strerror(error.errno or 0)}") from error
    part.discard()
    return found


def _complete(part: PartialFile, expected: _Expected) -> None:
    failures, furthest, previous = 0, part.size, part.size
    unconfirmed = (0, "")  # the size and the checksum of the longest body that came without a length
    while True:
        try:
            if _fetch_rest(part, may_splice=any(expected)) or expected.is_met_by(part.path):
                return
            if (trailer := has_trailer(part.path)) is not None:
                if trailer:
                    return
                raise _Interrupted("the compressed file ends early")
            if (body := (part.size, checksum(part.path))) == unconfirmed:
                return
            if part.size >= unconfirmed[0]:
                unconfirmed = body
            raise _Interrupted("the server states no length, and no second fetch has confirmed the file")
        except _PASSING_FAULTS as fault:
            # Only a new best clears the failures, so that ups and downs cannot go on for ever.
            failures = 0 if part.size > furthest else failures + (part.size <= previous)
            furthest, previous = max(furthest, part.size), part.size
            if failures >= _ATTEMPTS:
                raise DownloadError(
                    f"cannot download {part.url}: {_cause(fault)} ({_ATTEMPTS} attempts)"
                ) from fault
            wait = max(2 ** (failures - 1), getattr(fault, "wait_s", 0))
            print(f"{part.url}: {_cause(fault)}; trying again in {wait:g} s", file=sys.stderr)
            time.sleep(wait)
        except requests.RequestException as error:
            raise DownloadError(f"cannot download {part.url}: {_cause(error)}") from error


def _cause(fault: BaseException) -> str:
    """The innermost reason; the layers around it only repeat the address."""
    while inner := fault.__cause__ or fault.__context__:
        fault = inner
    if isinstance(fault, IncompleteRead):
        return "the connection was cut"
    cause = getattr(fault, "strerror", None) or str(fault)
    return re.sub(r"\S*/\S+", "...", cause)  # it may quote an address, whose path can hold a secret


def _fetch_rest(part: PartialFile, may_splice: bool) -> bool:
    """Return whether the server's stated length shows the part to be whole.

    Two versions of a file can be told apart only by a strong validator, or afterwards by a checksum.
    """
    # Ranges count the bytes as sent, so those should be the file's own.
    headers, validator = {"Accept-Encoding": "identity"}, part.origin.get("if_range")
    if part.size and part.origin and (validator or may_splice):
        # From its last byte, so that the range exists even if the part is whole.
        headers |= {"Range": f"bytes={part.size - 1}-"} | ({"If-Range": validator} if validator else {})
    with requests.get(
        expanded(part.secret_url), headers=headers, stream=True, timeout=_TIMEOUT_S
    ) as response:
        if response.status_code not in (200, 206, 416):
            raise _refusal(part.url, response)
        length = _start(part, response) if response.status_code == 200 else _resume(part, response)
        if length is not None and length - part.size > (free := shutil.disk_usage(part.path).free):
            needed = format_size(length - part.size)
            raise DownloadError(f"{part.url} needs {needed} of disk, and {format_size(free)} is free")
        with part.path.open("ab") as file, progress(f"Downloading {part.path.stem}", length) as advance:
            advance(part.size)
            while block := response.raw.read1(_BLOCK):
                advance(file.write(block))
    if length is not None and part.size != length:
        raise _Interrupted(f"got {part.size:,} of {length:,} bytes")
    return length is not None


def _refusal(url: str, response: requests.Response) -> Exception:
    answer, wait_s = f"the server answered {response.status_code} {response.reason}".rstrip(), 0.0
    with suppress(urllib3.exceptions.InvalidHeader):
        wait_s = urllib3.Retry().get_retry_after(response.raw) or 0
    if wait_s > _LONGEST_WAIT_S:
        answer += ", and asks for a wait of over an hour"
    elif response.status_code in PASSING_STATUSES:
        return _Interrupted(answer, wait_s)
    return DownloadError(f"cannot download {url}: {answer}")


def _start(part: PartialFile, response: requests.Response) -> int | None:
    """Begin the part anew, unless a login or error page has taken the file's place. Return the length."""
    if not (opening := response.raw.read(_OPENING)):
        raise _Interrupted("the server sent an empty file")
    with suppress(urllib3.exceptions.DecodeError):
        _refuse_page(
            part.url, _decoded(BytesIO(opening), response.headers.get("Content-Encoding", "")).read()
        )
    # Chunks overrule a stated length (RFC 9112, 6.3).
    stated = "" if "Transfer-Encoding" in response.headers else response.headers.get("Content-Length", "")
    length = int(stated) if stated.isdecimal() else None
    part.begin(opening, response.headers, length)
    return length


def _refuse_page(url: str, opening: bytes) -> None:
    if _WEB_PAGE.match(opening):
        raise DownloadError(f"{url} is a web page, not a graph; use the address of the file itself")


def _resume(part: PartialFile, response: requests.Response) -> int:
    """Make the part end where the response's body begins, and return the length of the whole file."""
    span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
    if not (span and int(span[1]) < part.size and part.is_continued_by(response.headers, int(span[2]))):
        part.discard()
        raise _Interrupted("the part fetched earlier does not fit the file on the server")
    os.truncate(part.path, int(span[1]))
    return int(span[2])


def _decoded(body: IO[bytes], encoding: str) -> urllib3.HTTPResponse:
    return urllib3.HTTPResponse(body, {"Content-Encoding": encoding}, preload_content=False)


def _decode(part: PartialFile) -> None:
    """Undo Content-Encoding, unless it only describes a .gz file, as Apache's AddEncoding makes it do."""
    encoding = part.origin["encoding"]
    if set(re.split(r"[, ]+", encoding)) & _UNREADABLE_CODINGS - {*urllib3.HTTPResponse.CONTENT_DECODERS}:
        raise DownloadError(f"{part.url} is sent as {encoding}, which cannot be unpacked; fetch it by hand")
    if "gzip" in encoding and has_trailer(part.path) is False:  # urllib3 does not look for one
        raise DownloadError(f"{part.url} is compressed, and is damaged or cut short on the server")
    try:
        with part.path.open("rb") as sent:
            content = _decoded(sent, encoding)
            opening = content.read(_OPENING)
            _refuse_page(part.url, opening)
            if not opening:
                raise DownloadError(f"{part.url} is an empty file")
            is_named_gzip = part.path.stem.lower().endswith((".gz", ".tgz"))
            if "gzip" in encoding and is_named_gzip and not opening.startswith(GZIP_MAGIC):
                return
            with atomic_output(part.path) as scratch, scratch.open("wb") as file:
                file.write(opening)
                shutil.copyfileobj(content, file, _BLOCK)
    except urllib3.exceptions.DecodeError:
        raise DownloadError(f"{part.url} is not encoded as {encoding}, though the server says so") from None


def _verify(part: PartialFile, expected: _Expected, pinned_in: Path | None) -> str:
    found = checksum(part.path)
    if expected.md5 and (md5 := checksum(part.path, "md5")) != expected.md5:
        problem = f"has the MD5 checksum {md5}, where the .md5sums file beside it says {expected.md5}"
    elif expected.sha256 in (None, found):
        return found
    elif pinned_in:
        problem = f"no longer has the checksum of its first download; delete {pinned_in} to accept it"
    else:
        problem = f"has the SHA-256 checksum {found}, not {expected.sha256}"
    raise DownloadError(f"{part.url} {problem}")
