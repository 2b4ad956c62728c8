"""Release 0.1 wrote whole addresses under results/. They are cut down when a run starts there."""

import json
import zipfile
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from scancore.support.addresses import identity, without_secrets
from scancore.support.files import atomic_output


def remove() -> None:
    cleaners: dict[str, Callable[[bytes], bytes]] = {
        "downloads/**/*.sha256": _checksum_file,
        "downloads/**/*.part.json": _origin_of_part,
        "logs/download/**/*.log": _text,
        "logs/*.log": _text,
        "bundle.zip": _bundle,
    }
    for pattern, clean in cleaners.items():
        for path in Path("results").glob(pattern):
            with suppress(ValueError, KeyError, zipfile.BadZipFile):  # damaged, and so made again
                if (cleaned := clean(content := path.read_bytes())) != content:
                    with atomic_output(path) as scratch:
                        scratch.write_bytes(cleaned)


def _address(url: str) -> str:
    """One that has been cut down already may end in its query's digest, which must stay."""
    return identity(url) if without_secrets(url) != url else url


def _checksum_file(content: bytes) -> bytes:
    heading, _, rest = content.decode().partition("\n")
    return f"# {_address(heading[2:])}\n{rest}".encode() if heading.startswith("# ") else content


def _origin_of_part(content: bytes) -> bytes:
    origin = json.loads(content)
    return json.dumps(origin | {"url": _address(origin["url"])}).encode()


def _text(content: bytes) -> bytes:
    cleaned: str = without_secrets(content.decode(errors="surrogateescape"))
    return cleaned.encode(errors="surrogateescape")


def _bundle(content: bytes) -> bytes:
    with zipfile.ZipFile(BytesIO(content)) as old:
        if (config := _text(old.read("config.yaml"))) == old.read("config.yaml"):
            return content
        with zipfile.ZipFile(cleaned := BytesIO(), "w") as new:
            for member in old.infolist():
                new.writestr(member, config if member.filename == "config.yaml" else old.read(member))
    return cleaned.getvalue()
