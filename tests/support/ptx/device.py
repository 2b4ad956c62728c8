"""The emulator's pretend GPU, with the compiled PTX in place of the kernels' Python."""

from collections import Counter, defaultdict
from inspect import signature
from random import Random

import numpy as np

from scancore.cuda.emulator.threads import check_launch
from tests.support.pretend_gpu import PretendGpu
from tests.support.ptx.compiling import to_ptx
from tests.support.ptx.decoding import decode
from tests.support.ptx.scheduling import ALL_BLOCKS, ENDLESS, execute
from tests.support.ptx.warps import REGION_BITS


class PtxDevice(PretendGpu):
    """`tamper` may change a kernel's PTX. `work` sums what each kernel did, which needs no seed."""

    endless = ENDLESS

    def __init__(self, seed=None, memory=1 << 32, tamper=lambda kernel, ptx: ptx):
        super().__init__(memory=memory)
        self.resident_blocks = 4
        self.work = defaultdict(Counter)
        self._seeds, self._tamper = None if seed is None else Random(seed), tamper

    def parameter(self, kernel, name, value, regions):
        """Each array is a region of its own, so a step past a slice is caught even inside its buffer."""
        if not isinstance(value, np.ndarray):
            return value
        regions.append(value)
        return len(regions) << REGION_BITS

    def enqueue(self, kernel, blocks, arguments):
        check_launch((blocks, 1, 1), (kernel.threads, 1, 1))
        self._queue.append(lambda: self.execute(kernel, blocks, arguments))

    def execute(self, kernel, blocks, arguments, sample=ALL_BLOCKS):
        arrays, named = [], _flattened(signature(kernel.source).parameters, arguments)
        parameters = [self.parameter(kernel, name, value, arrays) for name, value in named]
        regions = [(0, 0), *((array.ctypes.data, array.nbytes) for array in arrays)]
        program = decode(self._tamper(kernel, to_ptx(kernel)))
        seed = self._seeds and self._seeds.getrandbits(31)
        work = execute(
            program,
            blocks,
            kernel.threads,
            parameters,
            regions,
            kernel.shared_bytes,
            seed,
            sample,
            self.endless,
        )
        self.work[kernel.name].update(work)


def _flattened(names, values):
    for name, value in zip(names, values, strict=True):
        yield from _flattened(value._fields, value) if isinstance(value, tuple) else [(name, value)]
