"""Outputs appear whole or not at all, and scratch files do not outlive the process."""

import os
import re
import secrets
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from scancore.support.errors import InputError

_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}
_scratch_paths: list[Path] = []
_batch: ContextVar["Outputs | None"] = ContextVar("outputs", default=None)


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def descriptor_of(path: str | Path) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,6})", str(path))
    return int(numbered[1]) if numbered else _STANDARD_STREAMS.get(str(path))


@contextmanager
def atomic_output(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path (for a file or a folder) that takes the place of `path` on success."""
    path = Path(path)
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    if (descriptor := descriptor_of(path)) is not None:
        # Opening it again by name would empty a file that the shell has opened for appending.
        with scratch_folder() as folder:
            yield folder / path.name
            with (folder / path.name).open("rb") as file, os.fdopen(os.dup(descriptor), "wb") as stream:
                shutil.copyfileobj(file, stream)
        return
    require_folder(path)
    target = path.resolve()
    # Unique, since two threads may write one path, and short, since the name may be the longest allowed.
    scratch = target.with_name(f".partial-{secrets.token_hex(8)}-{target.name[-50:]}")
    with _batch_or_new() as batch, _naming(path, scratch):
        batch.cleanup.enter_context(_removed_at_the_end(scratch))
        old = target.stat() if target.is_file() else None
        if old:
            scratch.touch(0o600)  # the content may be private
        yield scratch
        if old:
            with suppress(OSError):  # only the group's members may, and some file systems have no modes
                os.chown(scratch, -1, old.st_gid)
            with suppress(OSError):
                scratch.chmod(old.st_mode & 0o777)
        batch.finished.append((scratch, target))


def write_text(path: str | Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: str | Path, content: bytes) -> None:
    """Atomically, into a folder that is made if need be."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(path) as scratch:
        scratch.write_bytes(content)


class Outputs(NamedTuple):
    cleanup: ExitStack
    finished: list[tuple[Path, Path]]  # each scratch path, with the one that it replaces
    outdated: list[Path]  # these are deleted with them


@contextmanager
def outputs_together() -> Iterator[Outputs]:
    """The atomic outputs of this thread wait for the end of the block, so that a failure replaces none."""
    with _batch_or_new() as batch:
        batch.cleanup.callback(_batch.reset, _batch.set(batch))
        yield batch


@contextmanager
def _batch_or_new() -> Iterator[Outputs]:
    if batch := _batch.get():
        yield batch
        return
    with ExitStack() as cleanup:
        yield (batch := Outputs(cleanup, [], []))
        for scratch, target in reversed(batch.finished):  # a new folder comes after what was put in it
            with _naming(target, scratch):
                scratch.replace(target)
        for path in batch.outdated:
            path.unlink(missing_ok=True)


@contextmanager
def _naming(path: Path, scratch: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename).startswith(str(scratch))):
            raise InputError(f"cannot write {path}: {os.strerror(error.errno)}") from error
        raise


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with _removed_at_the_end(folder := Path(tempfile.mkdtemp(prefix="scancore-"))):
        yield folder


@contextmanager
def _removed_at_the_end(path: Path) -> Iterator[None]:
    """Also if a signal ends the process. A handler that the program has set for itself is left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [s for s in (signal.SIGTERM, signal.SIGHUP) if is_main and signal.getsignal(s) == signal.SIG_DFL]
    _scratch_paths.append(path)
    for number in fatal:
        signal.signal(number, _clear_and_die)
    try:
        yield
    finally:
        _remove(path)
        _scratch_paths.remove(path)
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _clear_and_die(number: int, _: Any) -> None:
    for path in list(_scratch_paths):
        with suppress(OSError):
            _remove(path)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
