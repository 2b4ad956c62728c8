"""Errors that a user can act on. The command line prints them as one message, without a traceback."""


class ScancoreError(Exception):
    """Base of every error whose message says what to change."""


class InputError(ScancoreError, ValueError):
    """A file, an argument or a setting is wrong."""


class UnavailableError(ScancoreError):
    """This machine lacks something that the job needs: enough GPUs, a library or a program."""


class OutOfMemoryError(ScancoreError, MemoryError):
    """The job cannot fit in host or device memory."""


class ReadingWarning(UserWarning):
    """A reader skipped a row that may be data, or chose between two readings."""
