"""From vertices as a file or a user spells them to their positions in a graph's ids."""

from typing import Any

import numpy as np

from scancore.formats.kinds import whole_number
from scancore.formats.write.table import FORMULA_IN_CSV


class VertexLookup:
    """It gives -1 for what is no vertex."""

    def __init__(self, ids: np.ndarray) -> None:
        self._ids = ids
        self._names = (
            {name: index for index, name in enumerate(ids.tolist())} if ids.dtype == object else None
        )

    def __call__(self, vertices: list) -> np.ndarray:
        if self._names is not None:
            return np.array([self._of_name(vertex) for vertex in vertices], np.int64)
        limits = np.iinfo(self._ids.dtype)
        numbers = [vertex if type(vertex) is int else whole_number(str(vertex)) for vertex in vertices]
        fits = np.array(
            [number is not None and limits.min <= number <= limits.max for number in numbers], bool
        )
        wanted = np.array(
            [number if fit else 0 for number, fit in zip(numbers, fits, strict=True)], self._ids.dtype
        )
        places = np.searchsorted(self._ids, wanted)
        fits &= places < len(self._ids)
        fits[fits] = self._ids[places[fits]] == wanted[fits]
        return np.where(fits, places, -1)

    def _of_name(self, vertex: Any) -> int:
        assert self._names is not None
        try:
            found = self._names.get(vertex, self._names.get(text := str(vertex), -1))
        except TypeError:  # it cannot be hashed
            return -1
        # A result's table gives a name such as @ann an apostrophe, to keep spreadsheets from running it.
        is_guarded = found < 0 and text.startswith("'") and FORMULA_IN_CSV.match(text)
        return self._names.get(text[1:], -1) if is_guarded else found
