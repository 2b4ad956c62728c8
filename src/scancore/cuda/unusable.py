"""One clear error for a GPU that is there but cannot be used, whichever library noticed."""

from collections.abc import Iterator
from contextlib import contextmanager

from scancore.support.errors import UnavailableError

INSTALL_ADVICE = "pip install '.[cuda12]' or '.[cuda13]' in a checkout"


@contextmanager
def reporting_unusable(outcome: str = "the GPU cannot be used") -> Iterator[None]:
    """For importing CUDA's libraries, opening a GPU and compiling, which fail with many types of error."""
    try:
        yield
    except UnavailableError:
        raise
    except Exception as error:
        raise UnavailableError(f"{outcome}: {whole_cause(error)}") from error


def whole_cause(error: BaseException) -> str:
    """Its whole message, and those of the errors behind it. numba's first line only names a step."""
    message = str(error).strip() or type(error).__name__
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause is None or (earlier := whole_cause(cause)) in message:
        return message
    return f"{message}\nCaused by: {earlier}"
