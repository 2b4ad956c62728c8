"""What release 0.1 had in `kernel.contract`, for programs written against it. `kernel.rank` replaces it.

`options.node` is always a process on its own, so such a kernel builds its tables in private memory.
"""

import numpy as np


class Node:
    index, size = 0, 1

    def zeros(self, length: int, dtype: type) -> np.ndarray:
        return np.zeros(length, dtype)

    def barrier(self) -> None:
        pass
