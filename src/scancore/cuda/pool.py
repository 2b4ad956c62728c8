"""A host thread for each GPU."""

from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Thread
from typing import Self, TypeVar

from scancore.cuda.device import Device
from scancore.cuda.worker import Worker
from scancore.support.errors import ScancoreError

Result = TypeVar("Result")

_MOST_COPY_THREADS = 16
_RELEASE_SECONDS = 1.0


class WorkerPool:
    def __init__(self, devices: list[Device], threads: int) -> None:
        self.copy_threads = min(max(threads // len(devices), 1), _MOST_COPY_THREADS)
        self.workers = [Worker(device, self.copy_threads) for device in devices]
        self._threads = [ThreadPoolExecutor(1, initializer=device.attach) for device in devices]

    def each(self, step: Callable[[Worker], Result]) -> list[Result]:
        """Run a step on every worker's thread. The first error is raised without waiting for the others."""
        steps = [thread.submit(step, each) for thread, each in zip(self._threads, self.workers, strict=True)]
        for finished in wait(steps, return_when=FIRST_EXCEPTION).done:
            finished.result()
        return [finished.result() for finished in steps]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if error_type is None:
            self.each(lambda worker: worker.device.release())
        for worker in self.workers:
            worker.device.cancelled.set()
        for thread, worker in zip(self._threads, self.workers, strict=True):
            thread.shutdown()
            worker.transfers.close()
        if error_type is not None:
            # Freeing waits for a running kernel, which Ctrl-C must not.
            cleaner = Thread(target=self._release_abandoned, daemon=True)
            cleaner.start()
            cleaner.join(_RELEASE_SECONDS)

    def _release_abandoned(self) -> None:
        for worker in self.workers:
            with suppress(ScancoreError):  # a GPU that has faulted answers nothing
                worker.device.attach()
                worker.device.release()
