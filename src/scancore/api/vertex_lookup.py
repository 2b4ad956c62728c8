"""From vertices as a file or a user spells them to their positions in a graph's ids."""

from typing import Any

import numpy as np

from scancore.formats.kinds import whole_number
from scancore.formats.write.table import FORMULA_IN_CSV


class VertexLookup:
    """It gives -1 for what is no vertex."""

    def __init__(self, ids: np.ndarray) -> None:
        self._ids = ids
        self._are_names = ids.dtype == object or not len(ids)
        self._names = {name: index for index, name in enumerate(ids.tolist())} if self._are_names else {}

    def __call__(self, vertices: list) -> np.ndarray:
        if self._are_names:
            return np.array([self._of_name(vertex) for vertex in vertices], np.int64)
        numbers = [vertex if type(vertex) is int else whole_number(str(vertex)) for vertex in vertices]
        low, high = self._ids[[0, -1]].tolist()
        sought = [number if number is not None and low <= number <= high else low for number in numbers]
        places = np.searchsorted(self._ids, np.array(sought, self._ids.dtype))
        return np.where(self._ids[places] == np.array(numbers, object), places, -1)

    def _of_name(self, vertex: Any) -> int:
        try:
            found = self._names.get(vertex, self._names.get(text := str(vertex), -1))
        except TypeError:  # it cannot be hashed
            return -1
        # A result's table gives a name such as @ann an apostrophe, to keep spreadsheets from running it.
        is_guarded = found < 0 and text.startswith("'") and FORMULA_IN_CSV.match(text)
        return self._names.get(text[1:], -1) if is_guarded else found
