import numpy as np
import pytest

from scancore.mpi.node import HUGE_PAGE, Mapping, create
from scancore.support.errors import OutOfMemoryError


@pytest.mark.parametrize("size", [0, 8, 3 * HUGE_PAGE + 8])
def test_two_mappings_share_zeros_that_outlive_the_file(size):
    with create(size) as file:
        one, other = Mapping(file.name, size), Mapping(file.name, size)
    one.enlarge_pages(0, 2)
    other.enlarge_pages(1, 2)
    assert not other.data.any()
    one.data.view(np.int64)[:] = np.arange(size // 8)
    assert np.array_equal(other.data.view(np.int64), np.arange(size // 8))


def test_more_than_there_is_is_refused_at_once():
    with pytest.raises(OutOfMemoryError, match="one rank on each node"):
        create(1 << 50)
