import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.network.patterns import PATTERNS, hop_bytes, steps
from scancore.network.placement import LAYOUTS, initial_layout, reorder
from scancore.network.tree import Tree
from scancore.support.errors import InputError
from tests.support.trees import even_tree, shapes, uneven_trees

BEFORE_AND_AFTER = {
    "recursive-doubling": ([355_072, 354_304, 134_144, 109_568], 98_816),
    "ring": ([99_960, 148_920, 277_440, 277_440], 99_960),
    "binomial-broadcast": ([386, 482, 1_048, 1_051], 386),
    "binomial-gather": ([3_584] * 4, 3_584),
}


@pytest.mark.parametrize("pattern", BEFORE_AND_AFTER)
def test_reference_hop_bytes(pattern):
    tree = Tree.parse("4x2x8x4")
    results = [reorder(tree, pattern, initial_layout(tree, layout), (1, 2, 4, 6)) for layout in LAYOUTS]
    before, after = BEFORE_AND_AFTER[pattern]
    assert [result.before for result in results] == before
    assert max(result.after for result in results) <= after


@given(shapes().map(even_tree) | uneven_trees(), st.sampled_from(list(PATTERNS)), st.integers(0, 7))
def test_a_layout_never_gets_worse(tree, pattern, seed):
    if pattern == "recursive-doubling":
        tree = tree.first(1 << tree.leaves.bit_length() - 1)
    shuffled = np.random.default_rng(seed).permutation(tree.leaves)
    layout = initial_layout(tree, LAYOUTS[seed]) if seed < len(LAYOUTS) else shuffled
    placement, before, after = reorder(tree, pattern, layout)
    assert sorted(placement) == list(range(tree.leaves))
    assert placement[0] == layout[0]
    assert hop_bytes(tree, pattern, placement) == after <= before == hop_bytes(tree, pattern, layout)
    assert after < before or (placement == layout).all()


@pytest.mark.parametrize("ranks", [1, 2, 7, 8, 12])
@pytest.mark.parametrize("pattern", ["ring", "bruck"])
def test_an_allgather_brings_each_rank_every_other_block(pattern, ranks):
    received = np.zeros(ranks, int)
    for _, targets, blocks, repeats in steps(pattern, ranks):
        received[targets] += blocks * repeats
    assert (received == ranks - 1).all()


def test_a_layout_with_two_ranks_on_one_core_is_refused():
    with pytest.raises(InputError, match="one rank on each"):
        reorder(Tree.parse("2x2"), "ring", np.array([0, 1, 1, 3]))
