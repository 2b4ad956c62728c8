"""The emulator's pretend GPU, with the compiled PTX in place of the kernels' Python."""

from collections import Counter, defaultdict
from functools import partial
from random import Random

import numpy as np

from scancore.cuda.emulator.device import EmulatedDevice
from tests.support.ptx.compiling import to_ptx
from tests.support.ptx.decoding import decode
from tests.support.ptx.scheduling import execute
from tests.support.ptx.warps import REGION_BITS


class PtxDevice(EmulatedDevice):
    """`tamper` may change a kernel's PTX. `work` sums what each kernel did, which needs no seed."""

    def __init__(self, seed=None, memory=1 << 32, tamper=lambda kernel, ptx: ptx):
        super().__init__(memory)
        self.resident_blocks = 4
        self.work = defaultdict(Counter)
        self._seeds, self._tamper = None if seed is None else Random(seed), tamper

    def load(self, kernels, copy_threads):
        """Kernels are compiled when they first run."""

    def grid(self, kernel, blocks, arguments, shared_bytes):
        return partial(self._execute, kernel, blocks, arguments, shared_bytes)

    def _execute(self, kernel, blocks, arguments, shared_bytes):
        # Each array is a region of its own, so a step past a slice is caught even inside its buffer.
        regions, parameters = [(0, 0)], []
        for argument in _flattened(arguments):
            if isinstance(argument, np.ndarray):
                regions.append((argument.ctypes.data, argument.nbytes))
                argument = len(regions) - 1 << REGION_BITS
            parameters.append(argument)
        program = decode(self._tamper(kernel, to_ptx(kernel)))
        seed = self._seeds and self._seeds.getrandbits(31)
        work = execute(program, blocks, kernel.threads, parameters, regions, shared_bytes, seed)
        self.work[kernel.name].update(work)


def _flattened(arguments):
    for argument in arguments:
        yield from _flattened(argument) if isinstance(argument, tuple) else [argument]
