"""Work in a process of its own, since a kernel that faults spoils its process, and one may hang."""

import os
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from multiprocessing import get_context
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

from scancore.cuda.device import whole_cause
from scancore.study.bench.machine import ending
from scancore.support.errors import OutOfMemoryError, ScancoreError

_SECONDS_TO_END = 10


class FaultError(ScancoreError):
    """The work raised an error, or its process died."""


class DeadlineError(FaultError):
    """The work was stopped."""


class TimeIsUpError(Exception):
    """The whole run has reached its end, which is no fault of the work."""


@contextmanager
def isolated(
    work: Callable[..., Iterator[Any]], *arguments: Any, deadline: float = inf
) -> Iterator[Callable[[float], Any]]:
    """Run a generator in a fresh process. Yields a function that waits so many seconds for its next item.

    After the last item, that function gives None. `deadline` is on the monotonic clock.
    """
    context = get_context("spawn")  # CUDA does not survive a fork
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(sender, work, arguments), daemon=True)

    def next_item(seconds: float) -> Any:
        left = deadline - monotonic()
        if not receiver.poll(max(min(seconds, left), 0)):
            if left < seconds:
                raise TimeIsUpError
            raise DeadlineError(f"no result within {seconds:g} s")
        try:
            item = receiver.recv()
        except EOFError:
            process.join(_SECONDS_TO_END)
            raise FaultError(f"its process {ending(process.exitcode or 0)}") from None
        if isinstance(item, ScancoreError):
            raise item
        if item is None:
            process.join(_SECONDS_TO_END)  # compute-sanitizer reports as a process ends
        return item

    with receiver, sender:
        process.start()
        sender.close()
        try:
            yield next_item
        finally:
            process.kill()
            process.join(_SECONDS_TO_END)


def _serve(sender: Connection, work: Callable[..., Iterator[Any]], arguments: tuple[Any, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C must not wait for a GPU
    try:
        for item in work(*arguments):
            sender.send(item)
        sender.send(None)
    except Exception as error:
        if not isinstance(error, ScancoreError | MemoryError):
            traceback.print_exc()
        cause = str(error) if isinstance(error, ScancoreError) else whole_cause(error)
        sender.send((OutOfMemoryError if isinstance(error, MemoryError) else FaultError)(cause))
        os._exit(1)  # after a fault, unloading the kernels would only fail again
