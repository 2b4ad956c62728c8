from math import prod

import pytest
from hypothesis import given

from scancore.network import model, schedules
from scancore.network.routes import contention_free_routes, fewest_uplinks
from scancore.network.tree import Fabric, Tree
from scancore.support.errors import InputError
from tests.support.trees import even_tree, shapes


def links_of(shape, uplinks, source, target, route):
    """Walk up from both ends until they meet."""
    for level in range(1, len(shape)):
        size, link = prod(shape[:level]), route % prod(uplinks[:level])
        if source // size != target // size:
            yield from (("up", level, source // size, link), ("down", level, target // size, link))


def check_routes(shape):
    tree = even_tree(shape)
    fabric = Fabric(tree, fewest_uplinks(tree))
    phases = schedules.phase_table(tree, schedules.optimal(tree))
    routes = contention_free_routes(fabric, phases)
    for targets, choices in zip(phases.tolist(), routes.tolist(), strict=True):
        messages = zip(range(tree.leaves), targets, choices, strict=True)
        used = [link for message in messages for link in links_of(shape, fabric.uplinks, *message)]
        assert len(used) == len(set(used))
    assert model.link_load(fabric, phases, routes).max() <= 1


@given(shapes(most=48))
def test_no_two_messages_share_a_link_with_the_fewest_uplinks(shape):
    check_routes(shape)


@pytest.mark.parametrize(
    "shape", [pytest.param((7, 5, 3), marks=pytest.mark.slow), (4, 4, 2), (2, 2, 2, 2, 2), (3, 3, 3, 2)]
)
def test_deeper_trees_have_routes_too(shape):
    check_routes(shape)


def test_too_few_uplinks_are_refused():
    tree = Tree.parse("8x2")
    with pytest.raises(InputError, match="messages leave a subtree by 4"):
        contention_free_routes(Fabric(tree, (4,)), schedules.phase_table(tree, schedules.shift(tree)))
