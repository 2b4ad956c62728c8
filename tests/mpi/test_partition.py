from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.cpu import pivot
from scancore.kernel.balance import Sample
from scancore.kernel.contract import Options
from scancore.kernel.rank import NOT_OWNED
from scancore.mpi.partition import cut_rows, starts_at_pivot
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


@given(graphs())
def test_the_estimate_charges_the_end_that_does_the_work(graph):
    u, v = np.repeat(np.arange(graph.vertices), graph.degrees), graph.neighbours
    owned = pivot.count(graph, Options(rows=(0, graph.vertices)), None).counts != NOT_OWNED
    assert np.array_equal(starts_at_pivot(Sample(u, v, graph.degrees[u], graph.degrees[v])), owned)
