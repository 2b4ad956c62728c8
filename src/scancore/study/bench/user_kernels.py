"""Load a variant's count function. A user's is held to the kernel contract, as compiled code trusts it."""

import sys
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.contract import CountFunction, KernelRun, Options
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import Variant
from scancore.study.bench.verifier import WrongAnswerError


def count_function(variant: Variant) -> CountFunction:
    if variant.ours:
        return resolve_name(variant.source)
    return partial(_by_contract, variant.name, _load(variant.source))


def _load(source: str) -> Any:
    """As Python would run a script, or a module with -m: what lies beside it can be imported."""
    place, _, function = source.rpartition(":")
    if not place.endswith(".py"):
        sys.path.insert(0, str(Path.cwd()))
        return resolve_name(source)
    file = Path(place).absolute()
    sys.path.insert(0, str(file.parent))
    spec = spec_from_file_location(file.stem, file)
    assert spec and spec.loader
    module = module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)  # numba's cache finds a function's module by its name
    spec.loader.exec_module(module)
    return attrgetter(function)(module)


def _by_contract(name: str, count: Any, graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
    returned = count(graph, options, rule)
    run = returned if isinstance(returned, KernelRun) else KernelRun(returned)
    run.counts = _array(name, "counts", run.counts, len(graph.neighbours), np.int32)
    if run.cores is not None:
        run.cores = _array(name, "core flags", run.cores, graph.vertices, np.bool_)
    return run


def _array(name: str, what: str, returned: Any, length: int, dtype: type) -> np.ndarray:
    given = np.asarray(returned)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"it returned {type(returned).__name__} where an array of {what} is expected")
    if given.shape != (length,):
        raise WrongAnswerError(f"{name} returns {what} of shape {given.shape}; the graph needs ({length},)")
    with np.errstate(invalid="ignore"):
        array: np.ndarray = np.require(given, dtype, ["C", "W"])
    if given.dtype != dtype and not np.array_equal(array, given):
        raise WrongAnswerError(f"{name} returns {given[array != given][0]} among its {what}")
    return array
