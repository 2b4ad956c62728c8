from collections import Counter
from math import prod

import numpy as np
import pytest
from hypothesis import given

from scancore.network import schedules
from scancore.network.tree import Tree
from scancore.support.errors import InputError
from tests.support.trees import even_tree, shapes, uneven_trees


def table(tree, name):
    return schedules.phase_table(tree, schedules.make_schedule(name, tree))


def naive_load(phases, size):
    """The most messages that leave, or enter, a subtree of `size` leaves in one phase."""
    crossings = Counter(
        (number, side, leaf // size)
        for number, phase in enumerate(phases.tolist())
        for pair in enumerate(phase)
        if pair[0] // size != pair[1] // size
        for side, leaf in enumerate(pair)
    )
    return max(crossings.values(), default=0)


@given(shapes().map(even_tree) | uneven_trees())
def test_phases_are_permutations_with_every_pair_once(tree):
    everyone = np.arange(tree.leaves)
    for name in schedules.schedules_for(tree):
        phases = table(tree, name)
        assert (np.sort(phases, axis=1) == everyone).all()
        assert (everyone == np.sort(phases, axis=0).T).all()


@given(shapes())
def test_optimal_meets_the_bound_at_every_level(shape):
    tree = even_tree(shape)
    sizes = [prod(shape[:level]) for level in range(1, len(shape))]
    bound = [size - size * size // prod(shape) for size in sizes]
    assert [naive_load(table(tree, "optimal"), size) for size in sizes] == bound
    assert schedules.worst_load(tree, schedules.optimal(tree)) == schedules.load_bound(tree) == bound


@given(shapes().map(even_tree) | uneven_trees())
def test_no_schedule_beats_the_bound(tree):
    for name in schedules.schedules_for(tree):
        load = schedules.worst_load(tree, schedules.make_schedule(name, tree))
        assert (np.array(load) >= schedules.load_bound(tree)).all()


@given(shapes())
def test_skew_meets_the_bound_at_the_top(shape):
    tree = even_tree([*shape[:3], 3])
    assert schedules.worst_load(tree, schedules.skew(tree))[-1] == schedules.load_bound(tree)[-1]


def test_optimal_reverses_the_digits():
    assert table(Tree.parse("3x2"), "optimal")[0].tolist() == [0, 2, 4, 1, 3, 5]


@pytest.mark.parametrize(("name", "cause"), [("xor", "power of two"), ("best", "unknown schedule")])
def test_impossible_schedules_are_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        table(Tree.parse("3x2"), name)
