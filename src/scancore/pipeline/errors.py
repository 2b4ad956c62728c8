"""How planning ends on a user's mistake."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from scancore.support.errors import ScancoreError


@contextmanager
def one_line_errors() -> Iterator[None]:
    """End with the message alone. Snakemake would wrap it in a traceback."""
    try:
        yield
    except (ScancoreError, OSError) as error:
        sys.exit(f"scancore: {error}")
