"""The bytes of a download so far, and what the server said of the file that they belong to."""

import json
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any

from scancore.support.addresses import identity, public

_VALIDATORS = ("ETag", "Last-Modified")
# RFC 9110, 8.8.2.2: a file may have changed twice within the second of its date, unless that is well past.
_SETTLED_S = 60


class PartialFile:
    def __init__(self, url: str, path: Path) -> None:
        self.url, self.path = public(url), path  # as messages show it
        self.secret_url = url
        self._origin_path = path.with_name(path.name + ".json")

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    @property
    def origin(self) -> dict[str, Any]:
        """Empty if the part is not known to come from this address."""
        try:
            origin = json.loads(self._origin_path.read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        is_ours = origin["url"] in (identity(self.secret_url), self.secret_url)
        return origin if origin["version"] == 2 and is_ours else {}

    def begin(self, opening: bytes, headers: Mapping[str, str], length: int | None) -> None:
        self.discard()
        self.path.write_bytes(opening)
        origin = {"version": 2, "url": identity(self.secret_url), "length": length}
        origin["if_range"] = _strong_validator(headers)
        self._origin_path.write_text(json.dumps(origin | _identity(headers)))

    def is_continued_by(self, headers: Mapping[str, str], length: int) -> bool:
        """Some servers ignore If-Range, so their answer is compared too. A 206 need not repeat the date."""
        origin, now = self.origin, _identity(headers)
        (old_tag, old_date), (tag, date) = origin["validators"], now["validators"]
        is_same = tag == old_tag and date in (None, old_date) and now["encoding"] in ("", origin["encoding"])
        return is_same and origin["length"] in (None, length)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._origin_path.unlink(missing_ok=True)


def _identity(headers: Mapping[str, str]) -> dict[str, Any]:
    encoding = headers.get("Content-Encoding", "").lower()
    return {"encoding": encoding, "validators": [headers.get(name) for name in _VALIDATORS]}


def _strong_validator(headers: Mapping[str, str]) -> str | None:
    """What If-Range may hold."""
    if tag := headers.get("ETag"):
        return None if tag.startswith("W/") else tag
    changed, now = (parsedate_tz(headers.get(name, "")) for name in ("Last-Modified", "Date"))
    is_settled = changed and now and mktime_tz(now) - mktime_tz(changed) >= _SETTLED_S
    return headers["Last-Modified"] if is_settled else None
