"""A host thread for each GPU, and the steps that they take together."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from threading import Thread
from time import perf_counter
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from scancore.cuda.card import Card
from scancore.cuda.device import Device
from scancore.cuda.language import Kernel
from scancore.cuda.plan import Buffer, bytes_of
from scancore.kernel.assignment import Assignment
from scancore.kernel.contract import TaskRun
from scancore.kernel.details import Details
from scancore.support.errors import OutOfMemoryError, ScancoreError
from scancore.support.memory import format_size

EVERY, FIRST, OTHERS = slice(None), slice(1), slice(1, None)  # of the cards

_FEWEST_COPY_THREADS = 2  # so that one stages a chunk while the other's is on the bus
_MOST_COPY_THREADS = 16
_RELEASE_SECONDS = 1.0


class HasBuffers(Protocol):
    @property
    def buffers(self) -> dict[str, Buffer]: ...


AnyCard = TypeVar("AnyCard", bound=Card)
AnyPlan = TypeVar("AnyPlan", bound=HasBuffers)
Result = TypeVar("Result")


class Pool(Generic[AnyCard]):
    def __init__(self, kind: type[AnyCard], devices: list[Device], threads: int) -> None:
        copy_threads = min(max(threads // len(devices), _FEWEST_COPY_THREADS), _MOST_COPY_THREADS)
        self.cards = [kind(number, device, copy_threads) for number, device in enumerate(devices)]
        self._threads = {card: ThreadPoolExecutor(1, initializer=card.device.attach) for card in self.cards}
        self.times = Details(busy_s=[0.0] * len(devices), task_s=[])
        self.last_phase_s = 0.0  # until its last GPU had finished
        self._waited_s = 0.0  # on copies, by the GPU that finished each phase last

    def each(self, step: Callable[[AnyCard], Result], which: slice = EVERY) -> list[Result]:
        """Run a step on those cards' threads. The first error is raised without waiting for the others."""
        steps = [self._threads[card].submit(step, card) for card in self.cards[which]]
        for finished in as_completed(steps):
            finished.result()
        return [finished.result() for finished in steps]

    def phase(self, step: Callable[[AnyCard], Result], which: slice = EVERY) -> list[Result]:
        """`each`, timed, and to the end of the step's kernels."""

        def timed(card: AnyCard) -> Result:
            start, waited_before = perf_counter(), card.waited_s
            result = step(card)
            card.finish_kernels()
            busy_s = perf_counter() - start
            self.times["busy_s"][card.number] += busy_s
            spent.append((busy_s, card.waited_s - waited_before))
            return result

        spent: list[tuple[float, float]] = []  # by each card: in all, and waiting for copies
        results = self.each(timed, which)
        self.last_phase_s, waited_s = max(spent)
        self._waited_s += waited_s
        return results

    def allocate(
        self, kernels: Iterable[Kernel], plan_for: Callable[[int], AnyPlan], least: int, most: int | None
    ) -> AnyPlan:
        """Load the kernels, and allocate on every GPU what the plan for its free memory needs.

        If one refuses, as when another program took memory, plan again for less.
        """

        def load(card: Card) -> int:
            card.device.load(kernels, copies_at_once=2 * card.threads)
            return card.device.free_memory()

        def allocate(card: Card) -> bool:
            with suppress(OutOfMemoryError):
                card.arrays = {name: card.device.allocate(*buffer) for name, buffer in plan.buffers.items()}
                return True
            return False

        while True:
            free = min(self.each(load))
            budget = free if most is None else min(free, most)
            if budget < least:
                raise OutOfMemoryError(
                    f"{format_size(budget)} of GPU memory is too little for this graph; "
                    f"it needs at least {format_size(least)} on each GPU"
                )
            plan = plan_for(budget)
            self._allocated_bytes = bytes_of(plan.buffers)
            if all(self.each(allocate)):
                return plan
            if self._allocated_bytes <= least:
                raise OutOfMemoryError(f"the GPU cannot spare the {format_size(least)} that this graph needs")
            self.each(lambda card: card.device.close())
            most = max(self._allocated_bytes * 3 // 4, least)

    def account(self, answer: np.ndarray | Assignment, passes: int) -> TaskRun:
        """Once the pool has ended. An emulated run has no times."""
        copies = Details(
            copied_bytes=sum(card.copied_bytes for card in self.cards),
            peer_bytes=sum(card.peer_bytes for card in self.cards),
            peak_device_bytes=self._allocated_bytes,
        )
        if self.cards[0].device.emulated:
            return TaskRun(answer, passes, details=copies)
        self.times["by_kernel_s"] = dict(max(self._kernel_s, key=lambda seconds: sum(seconds.values())))
        return TaskRun(answer, passes, self._waited_s, copies | self.times)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if error_type is None:
            self._kernel_s = self.each(lambda card: card.device.kernel_seconds())
            self.each(lambda card: card.device.close())
        for card in self.cards:
            card.device.cancelled.set()
        for card, thread in self._threads.items():
            thread.shutdown()
            card.end_threads()
        if error_type is not None:
            # Freeing waits for a running kernel, which Ctrl-C must not.
            cleaner = Thread(target=self._close_abandoned, daemon=True)
            cleaner.start()
            cleaner.join(_RELEASE_SECONDS)

    def _close_abandoned(self) -> None:
        for card in self.cards:
            with suppress(ScancoreError):  # a GPU that has faulted answers nothing
                card.device.attach()
                card.device.close()
