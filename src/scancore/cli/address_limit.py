"""Under `ulimit -v`, libraries and threads fail to start in ways that do not look like a lack of memory."""

import os
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from scancore.support.errors import ScancoreError
from scancore.support.memory import address_limit, format_size

_LEAST = 400 << 20  # below it, loading numpy and numba aborts the process
_SYMPTOMS = re.compile(
    r"(?i)failed to map segment|cannot allocate memory|can't start new thread|cannot map zero-fill"
    r"|bad_alloc|MemoryError|failed to launch worker thread|without (setting an )?exception"
)


def require_room_to_start() -> None:
    if (limit := address_limit()) is None:
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused, yet it reserves room for every core
    if limit < _LEAST:
        raise MemoryError(f"{_advice(limit)}; scancore needs {format_size(_LEAST)} to start")


@contextmanager
def naming_the_limit() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        limit = address_limit()
        if limit is None or isinstance(error, ScancoreError) or not _SYMPTOMS.search(traceback.format_exc()):
            raise
        raise MemoryError(_advice(limit)) from None


def _advice(limit: int) -> str:
    return f"`ulimit -v` allows only {format_size(limit)}"
