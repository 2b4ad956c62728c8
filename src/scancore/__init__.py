"""Exact common-neighbour counting and SCAN clustering on big graphs."""

__version__ = "0.1.0"
