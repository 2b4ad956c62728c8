"""Outputs appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scancore.support.errors import InputError


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")


@contextmanager
def atomic_output(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path (for a file or a folder) that takes the place of `path` on success."""
    path = Path(path)
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    require_folder(path)
    target = path.resolve()
    scratch = target.with_name(f".partial-{os.getpid()}-{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename).startswith(str(scratch))):
            raise InputError(f"cannot write {path}: {os.strerror(error.errno)}") from error
        raise
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)
