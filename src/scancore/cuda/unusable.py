"""One clear error for a GPU that is there but cannot be used, whichever library noticed."""

from collections.abc import Iterator
from contextlib import contextmanager

from scancore.support.errors import UnavailableError

INSTALL_ADVICE = "pip install '.[cuda12]' or '.[cuda13]' in a checkout"


@contextmanager
def reporting_unusable() -> Iterator[None]:
    """For importing CUDA's libraries, opening a GPU and compiling, which fail with many types of error."""
    try:
        yield
    except UnavailableError:
        raise
    except Exception as error:
        raise UnavailableError(f"the GPU cannot be used: {first_line(error)}") from error


def first_line(error: BaseException) -> str:
    return next((line.strip() for line in str(error).splitlines() if line.strip()), type(error).__name__)
