"""The trees that the study looks at."""

from scancore.network.fabric import Fabric
from scancore.network.tree import Tree

LOAD_TREES = ("4x2", "2x2x2x2", "3x4x2", "7x5x3", "8x8x8x2", "16x16x16")
# Each with its uplinks per switch.
FABRICS = (
    *(("8x2", "4"), ("3x4x2", "3,2"), ("4x4x2", "4,2"), ("8x4", "6"), ("8x4", "8")),
    *(("16x16", "15"), ("32x32", "31"), ("16x16x16", "16,15")),
)
# The cores and sockets of a node, and the nodes under their switches.
CLUSTERS = (("4x2", "8x4"), ("4x2", "6x4"), ("8x2", "16x4"), ("8x2", "16x16"))

MOST_MODELLED, MOST_SIMULATED = 4096, 1024


def load_trees(most_ranks: int) -> list[Tree]:
    return [tree for tree in map(Tree.parse, LOAD_TREES) if tree.leaves <= most_ranks]


def fabrics(most_ranks: int) -> list[Fabric]:
    every = (Fabric.parse(Tree.parse(shape), uplinks) for shape, uplinks in FABRICS)
    return [fabric for fabric in every if fabric.tree.leaves <= most_ranks]


def clusters(most_ranks: int) -> list[Tree]:
    every = (Tree.parse(nodes).with_cores(cores) for cores, nodes in CLUSTERS)
    return [tree for tree in every if tree.leaves <= most_ranks]


def label(fabric: Fabric) -> str:
    return f"{fabric.tree} ({', '.join(map(str, fabric.uplinks))})"
