"""Fetch one file over HTTP, so that its final name only ever holds the whole of it.

Beside NAME stand NAME.part and NAME.part.json while it is incomplete, and NAME.sha256 afterwards.
"""

import hashlib
import json
import os
import re
import shutil
import sys
import time
from http.client import IncompleteRead
from pathlib import Path
from typing import Any

import requests
import urllib3

from scancore.support.errors import InputError, ScancoreError
from scancore.support.files import atomic_output
from scancore.support.memory import format_size
from scancore.support.progress import progress

_TIMEOUT_S = (15, 60)  # to connect, and between two reads
_BLOCK, _OPENING = 1 << 20, 512
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body|meta|script)", re.IGNORECASE
)


class DownloadError(ScancoreError):
    """The file could not be fetched, or is not the one expected."""


class _Interrupted(Exception):
    """A fault that another attempt may not meet."""


def download(
    url: str, path: str | Path, sha256: str | None = None, attempts: int = 5, first_wait_s: float = 1.0
) -> str:
    """Fetch `url` into `path` and return its SHA-256. Attempts that get further than before are free."""
    path = Path(path)
    part = _Part(url, path.with_name(path.name + ".part"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _complete(part, attempts, first_wait_s)
        checksum = _verify(part, path.with_name(path.name + ".sha256"), sha256)
        part.path.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {os.strerror(error.errno or 0)}") from error
    part.discard()
    return checksum


class _Part:
    """The bytes fetched so far, and what the server said of the file that they belong to."""

    def __init__(self, url: str, path: Path) -> None:
        self.url, self.path = url, path
        self._origin_path = path.with_name(path.name + ".json")

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def origin(self, response: requests.Response, length: int | None) -> dict[str, Any]:
        version = [response.headers.get(name) for name in ("ETag", "Last-Modified")]
        return {"version": 1, "url": self.url, "length": length, "validators": version}

    def begin(self, opening: bytes, origin: dict[str, Any]) -> None:
        self.discard()
        self.path.write_bytes(opening)
        self._origin_path.write_text(json.dumps(origin))

    def belongs_to(self, origin: dict[str, Any]) -> bool:
        return self._origin_path.exists() and self._origin_path.read_text() == json.dumps(origin)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._origin_path.unlink(missing_ok=True)


def _complete(part: _Part, attempts: int, first_wait_s: float) -> None:
    failures, furthest = 0, part.size
    while True:
        try:
            return _fetch_rest(part)
        except (
            _Interrupted,
            requests.ConnectionError,
            requests.Timeout,
            urllib3.exceptions.HTTPError,
        ) as fault:
            failures = 0 if part.size > furthest else failures + 1
            furthest = max(furthest, part.size)
            if failures >= attempts:
                raise DownloadError(
                    f"cannot download {part.url}: {_cause(fault)} ({attempts} attempts)"
                ) from fault
            wait = first_wait_s * 2 ** (failures - 1)
            print(f"{part.url}: {_cause(fault)}; trying again in {wait:g} s", file=sys.stderr)
            time.sleep(wait)
        except requests.RequestException as error:
            raise DownloadError(f"cannot download {part.url}: {error}") from error


def _cause(fault: BaseException) -> str:
    """The innermost reason; the layers around it only repeat the address."""
    while inner := fault.__cause__ or fault.__context__:
        fault = inner
    if isinstance(fault, IncompleteRead):
        return "the connection was cut"
    return getattr(fault, "strerror", None) or str(fault)


def _fetch_rest(part: _Part) -> None:
    # Ranges count the bytes as sent, so those must be the file's own.
    headers = {"Accept-Encoding": "identity"}
    if part.size:  # from its last byte, so that the range exists even if the part is whole
        headers["Range"] = f"bytes={part.size - 1}-"
    with requests.get(part.url, headers=headers, stream=True, timeout=_TIMEOUT_S) as response:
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


def _start(part: _Part, response: requests.Response) -> int | None:
    """Begin the part anew, unless a login or error page has taken the file's place. Return the length."""
    opening = response.raw.read(_OPENING)
    if _WEB_PAGE.match(opening):
        raise DownloadError(f"{part.url} is a web page, not a graph; use the address of the file itself")
    stated = response.headers.get("Content-Length", "")
    length = int(stated) if stated.isdecimal() else None
    part.begin(opening, part.origin(response, length))
    return length


def _resume(part: _Part, response: requests.Response) -> int:
    """Make the part end where the response's body begins, and return the length of the whole file."""
    if response.status_code not in (206, 416):
        answer = f"the server answered {response.status_code} {response.reason}"
        if response.status_code in _PASSING_STATUSES:
            raise _Interrupted(answer)
        raise DownloadError(f"cannot download {part.url}: {answer}")
    span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
    if not (span and int(span[1]) < part.size and part.belongs_to(part.origin(response, int(span[2])))):
        part.discard()
        raise _Interrupted("the part fetched earlier does not fit the file on the server")
    os.truncate(part.path, int(span[1]))
    return int(span[2])


def _verify(part: _Part, record: Path, expected: str | None) -> str:
    with part.path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    heading = f"# {part.url}\n"
    earlier = record.read_text("utf-8") if record.exists() else ""
    if expected and checksum != expected.lower():
        problem = f"has the SHA-256 checksum {checksum}, not {expected}"
    elif not expected and earlier.startswith(heading) and checksum not in earlier:
        problem = f"no longer has the checksum of its first download; delete {record} to accept it"
    else:
        with atomic_output(record) as scratch:
            scratch.write_text(f"{heading}{checksum}  {part.path.stem}\n", "utf-8")
        return checksum
    part.discard()
    raise DownloadError(f"{part.url} {problem}")
