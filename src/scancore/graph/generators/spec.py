"""Each generator's parameters, their limits and the size that they give. Loads no numba."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from scancore.graph.csr import MAX_VERTICES
from scancore.support.errors import InputError

PARAMETERS = {
    "barabasi_albert": ("n", "m"),
    "lfr": ("n", "k", "clustering"),
    "rmat": ("scale", "edge_factor"),
    "uniform": ("n", "k"),
}
DEFAULTS = {"seed": 1, "edge_factor": 16}

_WHOLE_RANGES = {
    "n": (2, MAX_VERTICES),
    "m": (1, MAX_VERTICES),
    "k": (1, MAX_VERTICES),
    "scale": (1, 30),
    "edge_factor": (1, 1 << 20),
    "seed": (0, 2**63 - 1),
}
# A catalogue entry is a spec with these beside it.
_KNOWN_COUNTS = ("vertices", "edges", "triangles")


def check_spec(spec: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The generator's name and its complete parameters, or an error that names what is wrong."""
    name = spec.get("generator")
    if not isinstance(name, str) or name not in PARAMETERS:
        raise InputError(f"unknown generator {name!r}; choose one of {', '.join(PARAMETERS)}")
    keys = (*PARAMETERS[name], "seed")
    for key in spec:
        if key not in (*keys, "generator", *_KNOWN_COUNTS):
            raise InputError(f"generator {name} has no parameter {key!r}; it takes {', '.join(keys)}")
    given = {**DEFAULTS, **spec}
    if missing := [key for key in keys if key not in given]:
        raise InputError(f"generator {name} needs {' and '.join(missing)}")
    parameters = {key: _checked(name, key, given[key]) for key in keys}
    for degree in parameters.keys() & {"m", "k"}:
        if parameters[degree] >= parameters["n"]:
            raise InputError(f"generator {name}: {degree} must be below n")
    if name == "lfr" and not 3 <= parameters["k"] <= parameters["n"] // 4:
        raise InputError("generator lfr: k must be at least 3 and at most n / 4")
    return name, parameters


def planned_size(spec: Mapping[str, Any]) -> tuple[int, int]:
    """Vertices, and edges before loops and repeats are dropped."""
    name, given = check_spec(spec)
    if name == "rmat":
        return 1 << given["scale"], given["edge_factor"] << given["scale"]
    if name == "barabasi_albert":
        return given["n"], given["m"] * given["n"] - given["m"] * (given["m"] + 1) // 2
    return given["n"], given["n"] * given["k"] // 2


def _checked(name: str, key: str, value: Any) -> int | float:
    if key == "clustering":
        if isinstance(value, Real) and 0 < float(value) < 1:
            return float(value)
        raise InputError(f"generator {name}: clustering must be above 0 and below 1, not {value!r}")
    low, high = _WHOLE_RANGES[key]
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    raise InputError(f"generator {name}: {key} must be a whole number from {low} to {high}, not {value!r}")
