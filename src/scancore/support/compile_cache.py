"""Compiled code is stale when the source digest says so.

Left to itself, numba watches the bytes of a function's own file. It would recompile after a new comment,
and keep old code after an edit to a helper in another file.
"""

import sys
from functools import cache
from pathlib import Path
from typing import Any

from scancore.support.source_digest import imported_files, source_digest


def follow_source_digest(numba_cache: Any, name: str, *files: Path) -> None:
    """File the code under `name`, which unlike numba's own holds no line number. It depends on `files`."""
    numba_cache._cache_file = type(numba_cache._cache_file)(
        cache_path=numba_cache.cache_path,
        filename_base=f"{files[0].stem}.{name}.{sys.implementation.cache_tag}",
        source_stamp=_digest(files),
    )


@cache
def _digest(files: tuple[Path, ...]) -> str:
    return source_digest(imported_files(files))
