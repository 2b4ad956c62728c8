"""How well each method recovers known groups: the workflow's target `quality`."""
