"""A host thread for each GPU, and the steps that they take together."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from time import perf_counter
from typing import Generic, Protocol, Self, TypeVar

from scancore.cuda.device import Device, DeviceArray, DeviceFullError
from scancore.cuda.language import Kernel
from scancore.cuda.plan import Buffer, bytes_of
from scancore.cuda.transfers import Transfers
from scancore.support.errors import OutOfMemoryError, ScancoreError
from scancore.support.memory import format_size

_FEWEST_COPY_THREADS = 2  # so that one stages a chunk while the other's is on the bus
_MOST_COPY_THREADS = 16
_RELEASE_SECONDS = 1.0


class Card:
    """One GPU of a run, with its arrays and its copies."""

    arrays: dict[str, DeviceArray]

    def __init__(self, number: int, device: Device, copy_threads: int) -> None:
        self.number, self.device = number, device
        self.transfers = Transfers(device, copy_threads)
        self.kernel_s: dict[str, float] = {}  # known once the run is over

    def finish_kernels(self) -> None:
        self.transfers.wait_until(self.device.mark())

    def close(self) -> None:
        self.kernel_s = self.device.kernel_seconds()
        self.device.close()


class HasBuffers(Protocol):
    @property
    def buffers(self) -> dict[str, Buffer]: ...


AnyCard = TypeVar("AnyCard", bound=Card)
AnyPlan = TypeVar("AnyPlan", bound=HasBuffers)
Result = TypeVar("Result")


@dataclass
class PhaseTimes:
    task_s: list[float]  # for each range of rows, if the phase shares them out
    busy_s: list[float]  # for each GPU
    waited_s: float  # on copies, by the GPU that finished last


class Pool(Generic[AnyCard]):
    def __init__(self, kind: type[AnyCard], devices: list[Device], threads: int) -> None:
        copy_threads = min(max(threads // len(devices), _FEWEST_COPY_THREADS), _MOST_COPY_THREADS)
        self.cards = [kind(number, device, copy_threads) for number, device in enumerate(devices)]
        self.phases: list[PhaseTimes] = []
        self.counting: PhaseTimes | None = None  # one of those, where counting is a phase of its own
        self._threads = [ThreadPoolExecutor(1, initializer=device.attach) for device in devices]

    def each(self, step: Callable[[AnyCard], Result]) -> list[Result]:
        """Run a step on every card's thread. The first error is raised without waiting for the others."""
        steps = [thread.submit(step, card) for thread, card in zip(self._threads, self.cards, strict=True)]
        for finished in wait(steps, return_when=FIRST_EXCEPTION).done:
            finished.result()
        return [finished.result() for finished in steps]

    def phase(self, step: Callable[[AnyCard], Result], task_s: list[float] | None = None) -> list[Result]:
        """`each`, timed, and to the end of the step's kernels. The step fills `task_s`."""

        def timed(card: AnyCard) -> tuple[float, float, Result]:
            start, waited_before = perf_counter(), card.transfers.waited_s
            result = step(card)
            card.finish_kernels()
            return perf_counter() - start, card.transfers.waited_s - waited_before, result

        busy_s, waited_s, results = zip(*self.each(timed), strict=True)
        self.phases.append(PhaseTimes(task_s or [], list(busy_s), waited_s[busy_s.index(max(busy_s))]))
        return list(results)

    def counting_phase(self, step: Callable[[AnyCard], None], task_s: list[float]) -> None:
        self.phase(step, task_s)
        self.counting = self.phases[-1]

    def on_first(self, step: Callable[[AnyCard], Result]) -> Result:
        """A phase in which only the first GPU works."""
        return self.phase(lambda card: [step(card)] if card.number == 0 else [])[0][0]

    def load(self, kernels: Iterable[Kernel], most_bytes: int | None) -> int:
        """Load the kernels, and return the bytes that every GPU can then spare."""
        self.each(lambda card: card.device.load(kernels, card.transfers.copies_at_once))
        free = min(self.each(lambda card: card.device.free_memory()))
        return free if most_bytes is None else min(free, most_bytes)

    def allocate(self, plan_for: Callable[[int], AnyPlan], budget: int, least: int) -> AnyPlan:
        """Allocate on every GPU. If one refuses, as when another program took memory, plan again for less."""

        def allocate(card: Card) -> bool:
            with suppress(DeviceFullError):
                card.arrays = {name: card.device.allocate(*buffer) for name, buffer in plan.buffers.items()}
                return True
            return False

        if budget < least:
            raise OutOfMemoryError(
                f"{format_size(budget)} of GPU memory is too little for this graph; "
                f"it needs at least {format_size(least)} on each GPU"
            )
        plan = plan_for(budget)
        while not all(self.each(allocate)):
            self.each(lambda card: card.device.release())
            if bytes_of(plan.buffers) <= least:
                raise OutOfMemoryError(f"the GPU cannot spare the {format_size(least)} that this graph needs")
            plan = plan_for(max(bytes_of(plan.buffers) * 3 // 4, least))
        return plan

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if error_type is None:
            self.each(lambda card: card.close())
        for card in self.cards:
            card.device.cancelled.set()
        for thread, card in zip(self._threads, self.cards, strict=True):
            thread.shutdown()
            card.transfers.close()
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
