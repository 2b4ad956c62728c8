"""Signs of life in long steps. Bars are shown on a terminal, and absent from logs."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from scancore.support.addresses import without_secrets

_QUIET_SECONDS = 1.0


WARNING = "warning: "  # starts a line of a job's log that the user is shown


def say(sentence: str) -> None:
    print(f"scancore: {without_secrets(sentence)}", file=sys.stderr)


def log_as_a_job() -> None:
    logging.basicConfig(format=f"{WARNING}%(message)s")
    logging.getLogger("scancore.compiling").disabled = True


@cache
def announce_compiling(target: str) -> None:
    logging.getLogger("scancore.compiling").warning(
        f"scancore: compiling for this {target}; later runs skip this"
    )


@contextmanager
def progress(label: str | None, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield advance(amount). The bar appears only once the step has proved long."""
    if label is None or not (sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    due, lock, done = time.monotonic() + _QUIET_SECONDS, Lock(), 0
    show: Callable[[int], None] | None = None

    def advance(amount: int) -> None:
        nonlocal done, show
        with lock:
            done += amount
            if show is None and time.monotonic() >= due:
                show = _open_bar(stack, label, total)
            if show is not None:
                show(done)

    with ExitStack() as stack:
        yield advance


def _open_bar(stack: ExitStack, label: str, total: int | None) -> Callable[[int], None]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
    task = bar.add_task(escape(label), total=total)
    return lambda done: bar.update(task, completed=done)
