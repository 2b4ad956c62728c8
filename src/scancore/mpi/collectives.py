"""Topology-aware collectives over numpy arrays, for any mpi4py program. See docs/collectives.md.

Every rank makes the same calls in the same order, as with MPI's own. Results are in the original rank order.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import Any, Self

import numpy as np

from scancore.mpi import algorithms, world
from scancore.mpi.algorithms import Choice, Network, choose, usual_pattern
from scancore.mpi.machine import detect
from scancore.network.model import NATIVE
from scancore.network.schedules import make_schedule
from scancore.support.errors import InputError

__all__ = ["Collectives", "Network"]


class Collectives:
    """`seconds` and `bytes_received` add up this rank's calls. `chosen` says what served each, and why.

    Arrays are split and joined along their first axis; their type and other axes must agree on all ranks.
    """

    def __init__(self, comm: world.Comm, network: Network | None = None) -> None:
        self.network = network or Network()
        self.machine = detect(comm, self.network.tree, self.network.topology)
        self.network.check(self.machine)
        self.comm = comm.Dup()  # so that no message of the caller's is taken for one of these
        self.rank, self.size = comm.rank, comm.size
        self.seconds, self.bytes_received = 0.0, 0
        self.chosen: dict[str, str] = {}
        self.largest_native = 2**63 if world.start().Get_version() >= (4, 0) else 2**31 - 1
        self._plans: dict[tuple, tuple[Choice, Any]] = {}

    def alltoall(
        self, data: np.ndarray, lengths: Sequence[int] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Send rank r the next lengths[r] rows, or an equal share. Return what came, and its lengths."""
        data = _plain(data)
        sent = np.array([len(data) // self.size] * self.size if lengths is None else lengths, np.int64)
        if sent.shape != (self.size,) or sent.sum() != len(data) or sent.min() < 0:
            raise InputError(f"alltoall needs {self.size} lengths that add up to the {len(data)} rows given")
        with self._timed():
            came = np.empty_like(sent)
            self.comm.Alltoall(sent, came)
            result = np.empty((came.sum(), *data.shape[1:]), data.dtype)
            out_starts, in_starts = _starts(data, sent), _starts(data, came)
            largest = self.comm.allreduce(max(data.nbytes, result.nbytes), op=world.start().MAX)
            choice, partners = self._plan("alltoall", largest)
            if choice.method == NATIVE:
                self.comm.Alltoallv(_vector(data, out_starts), _vector(result, in_starts))
            else:
                outgoing, incoming = _split(data, out_starts), _split(result, in_starts)
                algorithms.phased_alltoall(self.comm, partners, outgoing, incoming)
            self.bytes_received += result.nbytes - int(np.diff(in_starts)[self.rank])
        return result, came

    def allgather(self, data: np.ndarray) -> np.ndarray:
        """Every rank's rows, joined. Their numbers may differ."""
        data = _plain(data)
        with self._timed():
            lengths = np.array(self.comm.allgather(len(data)))
            result, starts = np.empty((lengths.sum(), *data.shape[1:]), data.dtype), _starts(data, lengths)
            choice, reordered = self._plan("allgather", result.nbytes)
            if choice.order is None:
                self.comm.Allgatherv(_bytes(data), _vector(result, starts))
            else:
                parts = _starts(data, lengths[choice.order])
                _split(result, parts)[reordered.rank][:] = _bytes(data)
                algorithms.ALLGATHERS[choice.method](reordered, _bytes(result), parts)
                _restore_order(_bytes(result), parts, choice.order, result)
            self.bytes_received += result.nbytes - data.nbytes
        return result

    def broadcast(self, data: np.ndarray | None, root: int = 0) -> np.ndarray:
        """The root's array. The others may pass None."""
        self._check_root(root)
        with self._timed():
            own = _plain(data) if self.rank == root else None
            shape, dtype = self.comm.bcast(None if own is None else (own.shape, own.dtype), root)
            result = np.empty(shape, dtype) if own is None else own
            choice, reordered = self._plan("broadcast", result.nbytes, root)
            if choice.order is None:
                self.comm.Bcast(_bytes(result), root)
            else:
                algorithms.binomial_broadcast(reordered, _bytes(result))
            self.bytes_received += result.nbytes if own is None else 0
        return result

    def gather(self, data: np.ndarray, root: int = 0) -> np.ndarray | None:
        """Like allgather, for the root alone. The others get None."""
        self._check_root(root)
        data = _plain(data)
        with self._timed():
            lengths = np.array(self.comm.allgather(len(data)))
            starts = _starts(data, lengths)
            result = np.empty((lengths.sum(), *data.shape[1:]), data.dtype) if self.rank == root else None
            choice, reordered = self._plan("gather", int(starts[-1]), root)
            if choice.order is None:
                self.comm.Gatherv(_bytes(data), None if result is None else _vector(result, starts), root)
            else:
                parts = _starts(data, lengths[choice.order])
                gathered = algorithms.binomial_gather(reordered, _bytes(data), parts)
                if result is not None:
                    _restore_order(gathered, parts, choice.order, result)
            self.bytes_received += 0 if result is None else result.nbytes - data.nbytes
        return result

    def total(self, number: int) -> int:
        """The sum over all ranks, by MPI's own allreduce."""
        with self._timed():
            return int(self.comm.allreduce(number))

    def close(self) -> None:
        """Free the communicators. MPI has only a few thousand."""
        for choice, reordered in self._plans.values():
            if choice.order is not None:
                reordered.Free()
        self._plans.clear()
        self.comm.Free()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        if failure is None:  # freeing is collective, and after a failure the others may never join in
            self.close()

    def _plan(self, collective: str, size: int, root: int = 0) -> tuple[Choice, Any]:
        """The choice, with its reordered communicator or this rank's partners in each phase."""
        key = (collective, usual_pattern(collective, self.size, size), root, size <= self.largest_native)
        if key not in self._plans:
            decide = partial(choose, self.network, self.machine, *key)
            choice = self.comm.bcast(decide() if self.rank == 0 else None)
            if choice.order is not None:
                self._plans[key] = choice, self.comm.Split(0, choice.order.tolist().index(self.rank))
            else:
                self._plans[key] = choice, None if choice.method == NATIVE else self._partners(choice.method)
        choice = self._plans[key][0]
        name = "MPI's own" if choice.method == NATIVE else choice.method
        self.chosen[collective] = f"{name} ({choice.reason})"
        return self._plans[key]

    def _partners(self, schedule: str) -> list[list[int]]:
        """Each rank works out only its own destinations, and tells each one when to expect it."""
        leaves = self.machine.leaves
        targets = make_schedule(schedule, self.machine.tree)(np.arange(self.size), leaves[self.rank])
        destinations = np.argsort(leaves)[targets]
        arrivals = np.empty(self.size, np.int64)
        self.comm.Alltoall(np.argsort(destinations), arrivals)
        return np.column_stack([destinations, np.argsort(arrivals)]).tolist()

    def _check_root(self, root: int) -> None:
        if not 0 <= root < self.size:
            raise InputError(f"the root must be a rank from 0 to {self.size - 1}, not {root}")

    @contextmanager
    def _timed(self) -> Iterator[None]:
        start = perf_counter()
        yield
        self.seconds += perf_counter() - start


def _plain(data: Any) -> np.ndarray:
    array = np.ascontiguousarray(data)
    if array.dtype.hasobject:
        raise InputError("collectives carry arrays of plain values, not of Python objects")
    return array


def _bytes(array: np.ndarray) -> np.ndarray:
    return array.reshape(-1).view(np.uint8)


def _starts(array: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Where each rank's block starts, in bytes, and where the last ends."""
    return np.cumsum([0, *lengths]) * array.itemsize * np.prod(array.shape[1:], dtype=np.int64)


def _split(array: np.ndarray, starts: np.ndarray) -> list[np.ndarray]:
    return np.split(_bytes(array), starts[1:-1])


def _vector(array: np.ndarray, starts: np.ndarray) -> list[Any]:
    return [_bytes(array), (np.diff(starts), starts[:-1])]


def _restore_order(gathered: np.ndarray, parts: np.ndarray, order: np.ndarray, result: np.ndarray) -> None:
    blocks = _split(gathered, parts)
    _bytes(result)[:] = np.concatenate([blocks[part] for part in np.argsort(order)])
