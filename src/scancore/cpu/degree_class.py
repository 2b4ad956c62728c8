"""The order in which cpu-pivot ranks degrees. Those within a quarter of an octave share a class."""

import numpy as np

from scancore.support.intrinsics import leading_zeros
from scancore.support.jit import inline, jit

DEGREE_CLASSES = 128


@inline
def class_of(degree: int) -> int:
    octave = max(61 - leading_zeros(degree), 0)
    return 4 * octave + (degree >> octave)


@jit
def classes_of(degrees: np.ndarray) -> np.ndarray:
    classes = degrees.copy()
    for index in range(len(degrees)):
        classes[index] = class_of(degrees[index])
    return classes
