"""The driver's calls. Queued work is done as late as the API allows, and a misuse fails the call."""

import ctypes
import inspect
import threading
import time
import traceback
from collections import Counter, deque
from ctypes import c_int, c_uint64
from functools import partial
from itertools import count

import numpy as np

from tests.support.ptx.decoding import decode
from tests.support.ptx.scheduling import POISON, execute
from tests.support.ptx.warps import REGION_BITS, PtxError

NAME = "Mock H100"  # scancore takes no time from such a card for a measurement
_OUT_OF_MEMORY, _NOT_READY, _ILLEGAL_ADDRESS, _UNKNOWN = 2, 600, 700, 999
_HELD_BY_ANOTHER, _PEER_ALREADY_ENABLED = 46, 704
_DISABLE_TIMING, _MAX_DYNAMIC_SHARED_SIZE_BYTES, _INVALID_VALUE = 2, 8, 1
_NOT_YET_INITIALIZED = ctypes.c_char_p(b"system not yet initialized")
_FIRST_CONTEXT = 0x100
_INT = 0xFFFFFFFF  # the upper half of a 32-bit argument's register is undefined


def install(folder, cards):
    driver = Driver(cards)
    library = ctypes.CDLL(f"{folder}/libcuda.so.1")
    finder = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(driver.find_call)
    ctypes.c_void_p.in_dll(library, "find_call").value = ctypes.cast(finder, ctypes.c_void_p).value
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((driver, finder)))  # libraries unload at exit
    return driver


def _put(address, value, kind=c_uint64):
    kind.from_address(address).value = value


class Driver:
    def __init__(self, cards):
        self.cards = cards
        self.memory = self.reported_memory = 1 << 30  # on each card
        self.tamper, self.clock = lambda ptx: ptx, time.perf_counter
        self.launches = Counter()  # by card
        self.allocations, self.events = {}, {}
        self._moments = {}  # of the events that keep one
        self.changed = threading.Condition()  # held in every call, so a test's own call can wait on it
        self._pinned, self.streams, self._kernels, self._callbacks = [], {}, {}, {}
        self._handles = count(0x1000, 0x10)
        self._regions, self._shared_limits = count(1), {}
        self.faulted = self.is_held = False
        self.start_status = 0
        self.attributes = {16: 1, 75: 9, 76: 0}  # multiprocessors, and the compute capability
        self.has_peer_links, self._peers = True, set()

    def find_call(self, name):
        name = name.decode()
        if name not in self._callbacks:
            method = getattr(self, name, partial(self._unsupported, name))
            arguments = [c_uint64] * len(inspect.signature(method).parameters)
            self._callbacks[name] = ctypes.CFUNCTYPE(c_int, *arguments)(partial(self._answer, method))
        return ctypes.cast(self._callbacks[name], ctypes.c_void_p).value

    def _answer(self, method, *arguments):
        try:
            with self.changed:
                self.changed.notify_all()
                return _ILLEGAL_ADDRESS if self.faulted else method(*arguments) or 0
        except PtxError:
            self.faulted = True
            return _ILLEGAL_ADDRESS
        except Exception:
            traceback.print_exc()
            return _UNKNOWN

    def _unsupported(self, name):
        raise NotImplementedError(name)

    @property
    def _contexts(self):
        return vars(threading.current_thread()).setdefault("cuda_contexts", [])

    @property
    def _card(self):
        assert self._contexts, "this thread has no context"
        return self._contexts[-1] - _FIRST_CONTEXT

    def cuInit(self, flags):
        return self.start_status

    def cuDriverGetVersion(self, out):
        _put(out, 13000, c_int)

    def cuDeviceGetCount(self, out):
        _put(out, self.cards, c_int)

    def cuDeviceGet(self, out, number):
        assert number & _INT < self.cards
        _put(out, number & _INT, c_int)

    def cuDeviceGetName(self, out, size, device):
        ctypes.memmove(out, NAME.encode() + b"\0", len(NAME) + 1)

    def cuDeviceGetUuid(self, out, device):
        ctypes.memset(out, device & _INT, 16)

    def cuDeviceGetAttribute(self, out, attribute, device):
        _put(out, self.attributes[attribute & _INT], c_int)

    def cuDevicePrimaryCtxRetain(self, out, device):
        return _HELD_BY_ANOTHER if self.is_held else _put(out, _FIRST_CONTEXT + (device & _INT))

    def cuDevicePrimaryCtxRelease(self, device):
        pass

    def cuCtxGetCurrent(self, out):
        _put(out, self._contexts[-1] if self._contexts else 0)

    def cuCtxSetCurrent(self, context):
        self._contexts[-1:] = [context] if context else []

    def cuCtxPushCurrent(self, context):
        self._contexts.append(context)

    def cuCtxPopCurrent(self, out):
        _put(out, self._contexts.pop())

    def cuCtxGetDevice(self, out):
        _put(out, self._card, c_int)

    def cuDeviceCanAccessPeer(self, out, device, peer):
        _put(out, self.has_peer_links and device & _INT != peer & _INT, c_int)

    def cuCtxEnablePeerAccess(self, context, flags):
        pair = self._card, context - _FIRST_CONTEXT
        assert self.has_peer_links and pair[0] != pair[1]
        return _PEER_ALREADY_ENABLED if pair in self._peers else self._peers.add(pair)

    def cuMemGetInfo(self, free, total):
        _put(free, self.reported_memory - self._allocated())
        _put(total, self.reported_memory)

    def cuMemAlloc(self, out, size):
        assert size > 0
        if self._allocated() + size > self.memory:
            return _OUT_OF_MEMORY
        region = next(self._regions)
        self.allocations[region] = self._card, np.full(size, POISON, np.uint8)
        return _put(out, region << REGION_BITS)

    def cuMemFree(self, address):
        del self.allocations[address >> REGION_BITS]

    def cuMemHostAlloc(self, out, size, flags):
        self._pinned.append((self._card, np.empty(size, np.uint8)))
        _put(out, self._pinned[-1][1].ctypes.data)

    def cuMemsetD32Async(self, address, value, words, stream):
        self._queue(stream).append(
            partial(self._on_card(address, 4 * words).view(np.uint32).fill, value & _INT)
        )

    def cuMemcpyHtoDAsync(self, address, host, size, stream):
        self._queue(stream).append(partial(np.copyto, self._on_card(address, size), self._locked(host, size)))

    def cuMemcpyDtoHAsync(self, host, address, size, stream):
        self._queue(stream).append(partial(np.copyto, self._locked(host, size), self._on_card(address, size)))

    def cuMemcpyPeerAsync(self, address, context, source, source_context, size, stream):
        peer = source_context - _FIRST_CONTEXT
        assert context - _FIRST_CONTEXT == self._card and (
            peer == self._card or (self._card, peer) in self._peers
        )
        self._queue(stream).append(
            partial(np.copyto, self._on_card(address, size), self._on_card(source, size, peer))
        )

    def cuStreamCreate(self, out, flags):
        self.streams[handle := next(self._handles)] = self._card, deque()
        _put(out, handle)

    def cuStreamDestroy(self, stream):
        del self.streams[stream]

    def cuStreamSynchronize(self, stream):
        while self._queue(stream):
            self._queue(stream).popleft()()

    def cuEventCreate(self, out, flags):
        self.events[handle := next(self._handles)] = None
        if not flags & _DISABLE_TIMING:
            self._moments[handle] = None
        _put(out, handle)

    def cuEventDestroy(self, event):
        del self.events[event]
        self._moments.pop(event, None)

    def cuEventRecord(self, event, stream):
        self.events[event] = stream
        self._queue(stream).append(partial(self._happen, event))

    def _happen(self, event):
        self.events[event] = None
        if event in self._moments:
            self._moments[event] = self.clock()

    def cuEventElapsedTime(self, out, start, end):
        if self.events[start] or self.events[end]:
            return _NOT_READY
        return _put(out, 1000 * (self._moments[end] - self._moments[start]), ctypes.c_float)

    def cuEventQuery(self, event):
        """Each poll lets the stream take one step."""
        if self.events[event] is None:
            return None
        self._queue(self.events[event]).popleft()()
        return _NOT_READY

    def cuLibraryLoadData(self, out, image):
        assert ctypes.string_at(image, 4) == b"\x7fELF"
        _put(out, next(self._handles))

    def cuLibraryUnload(self, library):
        pass

    def cuLibraryGetKernel(self, out, library, name):
        self._kernels[handle := next(self._handles)] = ctypes.string_at(name).decode()
        _put(out, handle)

    def cuKernelGetAttribute(self, out, attribute, kernel, device):
        _put(out, 0, c_int)

    def cuKernelSetAttribute(self, attribute, value, kernel, device):
        assert attribute & _INT == _MAX_DYNAMIC_SHARED_SIZE_BYTES
        if value & _INT > 227 << 10:
            return _INVALID_VALUE
        self._shared_limits[kernel, device & _INT] = value & _INT
        return None

    def cuGetErrorString(self, status, out):
        _put(out, ctypes.cast(_NOT_YET_INITIALIZED, ctypes.c_void_p).value)

    def cuLaunchKernelEx(self, configuration, kernel, pointers, extra):
        blocks, _, _, threads, _, _, shared_bytes = (ctypes.c_uint32 * 7).from_address(configuration)
        stream = c_uint64.from_address(configuration + 32).value
        assert 0 < blocks < 2**31 and shared_bytes <= self._shared_limits.get((kernel, self._card), 48 << 10)
        program = decode(self.tamper(_ptx_of(self._kernels[kernel])))
        values = [
            c_uint64.from_address(at).value for at in (c_uint64 * program.parameters).from_address(pointers)
        ]
        regions = np.zeros((max(self.allocations) + 1, 2), np.int64)
        for region, (card, array) in self.allocations.items():
            regions[region] = array.ctypes.data, len(array) * (card == self._card)
        self.launches[self._card] += 1
        self._queue(stream).append(partial(execute, program, blocks, threads, values, regions, shared_bytes))

    def _allocated(self):
        return sum(len(array) for card, array in self.allocations.values() if card == self._card)

    def _queue(self, stream):
        card, queue = self.streams[stream]
        assert card == self._card, "the stream is another card's"
        return queue

    def _on_card(self, address, size, peer=None):
        card, array = self.allocations[address >> REGION_BITS]
        part = array[address % (1 << REGION_BITS) :][:size]
        assert card == (self._card if peer is None else peer) and len(part) == size
        return part

    def _locked(self, host, size):
        (array,) = (array for card, array in self._pinned if (card, array.ctypes.data) == (self._card, host))
        assert size <= len(array)
        return array[:size]


_ptx_by_entry = {}


def _ptx_of(entry):
    """The PTX that numba assembled the launched cubin from."""
    if entry not in _ptx_by_entry:
        import gc

        from numba.cuda.codegen import CUDACodeLibrary

        for library in gc.get_objects():
            if type(library) is CUDACodeLibrary and library._cufunc_cache:
                ((_ptx_by_entry[library._entry_name],),) = library._ptx_cache.values()
    return _ptx_by_entry[entry]
