"""Web addresses as they may be shown or stored. The user, the password and the query can each be a secret."""

import hashlib
import os
import re
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

from scancore.support.errors import InputError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_IN_TEXT = re.compile(
    r"""
    (?P<scheme> [a-z]:/{1,2} )  # a path keeps only one of the slashes
    (?: [^\s/?\#]*@ | [^\s/:@]*:(?!\d+[/?\#])\S*@ )?  # a password may hold signs that it should not
    (?P<place> [^\s?"]* )
    (?P<query> \?[^\s"]+? (?= '?[,;:)}\]]*(?:[\s"]|$) ) )?
    """,
    re.VERBOSE | re.IGNORECASE,
)


def public(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def identity(url: str) -> str:
    """Equal for addresses of one file. A query may choose the file, so its digest stands in for it."""
    query = urlsplit(url).query
    return f"{public(url)}#{hashlib.sha256(query.encode()).hexdigest()[:16]}" if query else public(url)


def shown(url: str) -> str:
    """As it was typed, if it takes all that could be a secret from the environment."""
    parts = urlsplit(url)
    values = [parts.password or parts.username, *(pair.rpartition("=")[2] for pair in parts.query.split("&"))]
    return url if all(_VARIABLE.fullmatch(value) for value in values if value) else identity(url)


def expanded(url: str) -> str:
    """With the value of each ${NAME}."""
    for name in _VARIABLE.findall(url):
        if name not in os.environ:
            raise InputError(f"the address needs the environment variable {name}")
    return _VARIABLE.sub(lambda variable: os.environ[variable[1]], url)


def without_secrets(value: Any, only: Collection[str] | None = None) -> Any:
    """Text, or lists and mappings of it, with the addresses in it cut down: all, or those of some files."""

    def cut(url: re.Match[str]) -> str:
        shown = url["scheme"] + url["place"]
        if only is not None and not any(public(address).partition(":")[2] in shown for address in only):
            return url[0]
        return f"{shown}?..." if url["query"] else shown

    if isinstance(value, dict):
        return {key: without_secrets(item, only) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_secrets(item, only) for item in value]
    return _IN_TEXT.sub(cut, value) if isinstance(value, str) else value
