"""The emulator's GPU, with what only tests need: a limit on its memory, peer links and a random order."""

from random import Random

import numpy as np

from scancore.cuda.emulator import EmulatedDevice
from scancore.support.errors import OutOfMemoryError


class PretendGpu(EmulatedDevice):
    """With a seed, waiting threads resume in a random order, which is slower and finds more races."""

    has_peer_links = True

    def __init__(self, seed=None, memory=1 << 30):
        super().__init__()
        self.memory, self.allocated = memory, 0
        if seed is not None:
            threads, random = self._cuda._threads, Random(seed)
            wake = threads._wake

            def wake_in_any_order(waiting):
                wake(waiting)
                random.shuffle(threads._ready)

            threads._wake = wake_in_any_order

    def free_memory(self):
        return self.memory - self.allocated

    def allocate(self, length, dtype):
        size = length * np.dtype(dtype).itemsize
        if self.allocated + size > self.memory:
            raise OutOfMemoryError("the pretend GPU is full")
        self.allocated += size
        return super().allocate(length, dtype)

    def close(self):
        self.allocated = 0
        super().close()

    def reaches(self, peers):
        return self.has_peer_links
