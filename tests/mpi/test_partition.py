from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.mpi.partition import cut_rows
from tests.support.graphs import graphs, make_graph


@given(graphs(), st.integers(1, 80), st.sampled_from(["cpu-pivot", "cpu-merge"]))
def test_cuts_cover_the_rows_in_order(graph, ranks, kernel):
    cuts = cut_rows(graph, kernel, ranks).tolist()
    assert (len(cuts), cuts[0], cuts[-1]) == (ranks + 1, 0, graph.vertices)
    assert cuts == sorted(cuts)


@pytest.mark.parametrize("kernel", ["cpu-pivot", "cpu-merge"])
def test_costly_rows_make_a_smaller_share(kernel):
    graph = make_graph([*combinations(range(200), 2), *((v, v + 1) for v in range(200, 20_100))])
    entries = np.diff(graph.offsets[cut_rows(graph, kernel, 8)])
    assert 1.5 * entries[0] < entries[-1] <= 5 * entries.mean()
