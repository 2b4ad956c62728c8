"""What release 0.1 had in `kernel.contract`, for programs written against it. `kernel.rank` replaces it.

`Options(rows=rows)` stands for `Options(mpi=Rank(rows))`, and under MPI `options.rows` still gives the rank's
rows. `options.node` is always a process on its own, so such a kernel builds its tables in private memory.
"""

import numpy as np


class Node:
    index, size = 0, 1

    def zeros(self, length: int, dtype: type) -> np.ndarray:
        return np.zeros(length, dtype)

    def barrier(self) -> None:
        pass
