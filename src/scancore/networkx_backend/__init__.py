"""A NetworkX backend. Every `import networkx` loads this file, so it imports nothing."""

FUNCTIONS = (
    *("triangles", "clustering", "average_clustering", "transitivity", "generalized_degree"),
    *("k_truss", "core_number", "k_core"),
    *("jaccard_coefficient", "adamic_adar_index", "resource_allocation_index"),
)


def get_info() -> dict:
    """The entry point in the group networkx.backend_info."""
    return {
        "backend_name": "scancore",
        "project": "scancore",
        "package": "scancore",
        "short_summary": "Exact common-neighbour counting on all CPU cores.",
        "functions": {name: {} for name in FUNCTIONS},
    }
