"""Trees of switches for property tests."""

from math import prod

from hypothesis import strategies as st

from scancore.network.tree import Tree


def shapes(most=160):
    return st.lists(st.integers(1, 7), min_size=1, max_size=4).filter(lambda shape: prod(shape) <= most)


def even_tree(shape):
    return Tree.parse("x".join(map(str, shape)))


def uneven_trees():
    paths = st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=1, max_size=40)
    return paths.map(lambda paths: Tree.from_paths(paths)[0])
