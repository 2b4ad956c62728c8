"""The definitions, written with sets and fractions. It shares no code with the package."""

from fractions import Fraction


def adjacency(edges, vertices=()):
    """Neighbour sets by id, without loops or repeats."""
    around = {vertex: set() for vertex in vertices}
    for u, v in edges:
        around.setdefault(u, set())
        around.setdefault(v, set())
        if u != v:
            around[u].add(v)
            around[v].add(u)
    return around


def common(around):
    """Common neighbours of every edge, in both directions."""
    return {(u, v): len(around[u] & around[v]) for u in around for v in around[u]}


def similar_neighbours(around, eps):
    bound = Fraction(str(eps)) ** 2
    similar = {vertex: set() for vertex in around}
    for (u, v), count in common(around).items():
        if Fraction((count + 2) ** 2, (len(around[u]) + 1) * (len(around[v]) + 1)) >= bound:
            similar[u].add(v)
    return similar


def cores(around, eps, mu):
    return {vertex for vertex, others in similar_neighbours(around, eps).items() if len(others) >= mu}


def scan(around, eps, mu):
    """Rows (vertex, role, cluster or None), by vertex and then cluster."""
    similar, core_set = similar_neighbours(around, eps), cores(around, eps, mu)
    cluster_of = {}
    for seed in sorted(core_set):
        pending = [seed]
        while pending:
            core = pending.pop()
            if core not in cluster_of:
                cluster_of[core] = seed
                pending += similar[core] & core_set
    memberships = {
        vertex: {cluster_of[other] for other in (similar[vertex] | {vertex}) & core_set} for vertex in around
    }
    rows = []
    for vertex in sorted(around):
        role = "core" if vertex in core_set else "border"
        rows += [(vertex, role, cluster) for cluster in sorted(memberships[vertex])]
        if not memberships[vertex]:
            near = set().union(*(memberships[other] for other in around[vertex]))
            rows.append((vertex, "hub" if len(near) >= 2 else "outlier", None))
    return rows
