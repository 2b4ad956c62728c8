"""The command line of every job: LOG THREADS OUTPUT..., with the rest as JSON on stdin."""

import json
import logging
import os
import sys
from pathlib import Path

from scancore.study.pipeline import jobs
from scancore.study.pipeline.lock import announce_job
from scancore.support.addresses import without_secrets
from scancore.support.errors import ScancoreError
from scancore.support.files import atomic_output


def main(log: str, threads: str, *outputs: str) -> None:
    job, terminal = json.load(sys.stdin), os.dup(2)
    try:
        _write_to(log, terminal)
        if job["function"] == "download":  # which shows its progress, and why it tries again
            sys.stderr = os.fdopen(terminal, "w", buffering=1, closefd=False)
        else:  # which may start someone else's program
            for name in [name for name in os.environ if name.startswith(jobs.ADDRESSES)]:
                del os.environ[name]
        announce_job()
        # While the outputs are being replaced, no recipe vouches for them.
        (recipe := Path(job["path"])).unlink(missing_ok=True)
        files = jobs.Files(job["inputs"], list(outputs))
        getattr(jobs, job["function"])(files, int(threads), **job["arguments"])
        recipe.parent.mkdir(parents=True, exist_ok=True)
        with atomic_output(recipe) as scratch:
            scratch.write_text(json.dumps(job["digests"]))
    except (ScancoreError, OSError, MemoryError) as error:
        message = f"scancore: {without_secrets(str(error)) or 'out of memory'}\n".encode(errors="replace")
        try:
            os.write(2, message)
        except OSError:  # the disk is full
            os.write(terminal, message)
        sys.exit(1)


def _write_to(log: str, terminal: int) -> None:
    """All output goes to the log, that of other programs too. Warnings also reach the user."""
    with Path(log).open("wb") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    for target in (sys.stderr, os.fdopen(terminal, "w", closefd=False)):
        handler = logging.StreamHandler(target)
        handler.setFormatter(logging.Formatter("scancore: %(message)s"))
        logging.getLogger("scancore").addHandler(handler)


if __name__ == "__main__":
    main(*sys.argv[1:])
