"""Errors that a user can act on. The command line prints them as one message, without a traceback."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ScancoreError(Exception):
    """Base of every error whose message says what to change."""


class InputError(ScancoreError, ValueError):
    """A file, an argument or a setting is wrong."""


class UnavailableError(ScancoreError):
    """This machine lacks something that the job needs: enough GPUs, a library or a program."""


class OutOfMemoryError(ScancoreError, MemoryError):
    """The job cannot fit in host or device memory."""


class WrongAnswerError(ScancoreError):
    """A kernel's answer is not the right one."""


class ReadingWarning(UserWarning):
    """A reader skipped a row that may be data, or chose between two readings."""


def is_users_file(file: str | None) -> bool:
    """Whether it is part of neither scancore, Python nor an installed package."""
    libraries = Path(__file__).parents[1], Path(sysconfig.get_path("stdlib"))
    path = Path(file or "")
    return (
        path.is_file() and "site-packages" not in path.parts and not any(map(path.is_relative_to, libraries))
    )


@contextmanager
def naming_the_users_line() -> Iterator[None]:
    """Turn an error in a user's kernel into one of ours, which says where in their code it arose."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[2:]  # past this function and its caller
        places = [
            f"{Path(at.filename).name}, line {at.lineno}: " for at in frames if is_users_file(at.filename)
        ]
        place = places[-1] if places else ""
        if isinstance(error, ScancoreError):
            raise type(error)(f"{place}{error}") from error
        raise ScancoreError(f"{place}{type(error).__name__}: {' '.join(str(error).split())[:300]}") from error
