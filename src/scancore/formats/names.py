"""The names of the formats. This loads no numba, so the workflow's config can check them."""

from scancore.support.errors import InputError

# The formats that can be written, each with its usual suffix.
SUFFIXES = {
    "store": ".csr",
    "edges": ".txt",
    "csv": ".csv",
    "parquet": ".parquet",
    "mtx": ".mtx",
    "ppscan": "",
}
NUMBERED_FROM = {"mtx": 1, "ppscan": 0}  # the others keep the ids
ALIASES = {
    **dict.fromkeys(("edgelist", "edge-list", "snap", "konect", "csv", "tsv"), "edges"),
    **{"matrix-market": "mtx", "pscan": "ppscan", "webgraph": "bvgraph", "csr": "store"},
}


def written_format(name: str) -> str:
    """The format that a name stands for, in any letter case."""
    meant = name.lower() if name.lower() in SUFFIXES else ALIASES.get(name.lower(), name)
    if meant not in SUFFIXES:
        raise InputError(f"cannot write the format {meant!r}; choose one of {', '.join(SUFFIXES)}")
    return meant
