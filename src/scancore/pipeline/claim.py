"""One run at a time in a directory. Unlike Snakemake's lock files, this lock dies with its process."""

import errno
import fcntl
import os
import shutil
import sys
from pathlib import Path

from scancore.support.errors import ScancoreError

_LOCK = Path(".snakemake/scancore.lock")


def claim_directory() -> None:
    """Hold the working directory until this process ends, and clear away what killed jobs left half done."""
    _LOCK.parent.mkdir(exist_ok=True)
    try:
        fcntl.flock(os.open(_LOCK, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise ScancoreError(
            f"{Path.cwd()} is locked by another run; wait for it, or work elsewhere"
        ) from None
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise
        print("scancore: this file system has no locks; start only one run here at a time", file=sys.stderr)
    for leftover in list(Path("results").rglob(".partial-*")):
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink(missing_ok=True)
