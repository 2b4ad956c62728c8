"""Load a variant's count function. A user's is held to the kernel contract, as compiled code trusts it."""

import math
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location
from numbers import Real
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from scancore.cuda.discovery import require_gpus
from scancore.graph.csr import Graph
from scancore.kernel.contract import CountFunction, KernelRun, Options
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import Variant
from scancore.support.errors import ScancoreError, UnavailableError, WrongAnswerError, naming_the_users_line


def count_function(variant: Variant, emulate: bool, takes_total: bool = False) -> CountFunction:
    """With `takes_total`, a user's may give the number of triangles, which is an array of no dimensions."""
    if variant.ours:
        return resolve_name(variant.source)
    if emulate:
        from scancore.cuda.emulator import users_code

        count = partial(users_code.emulate, partial(load, variant.source))
    else:
        count = partial(_call, _call(load, variant.source))
    return partial(_by_contract, variant.name, count, takes_total)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    with naming_the_users_line():
        try:
            return function(*arguments)
        except Exception as error:
            if type(error).__name__ == "CudaSupportError":
                require_gpus(1)  # which says why, and what to do
            raise


def load(source: str) -> Any:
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


def _by_contract(
    name: str, count: Any, takes_total: bool, graph: Graph, options: Options, rule: CoreRule | None
) -> KernelRun:
    returned = count(graph, options, rule)
    run = returned if isinstance(returned, KernelRun) else KernelRun(returned)
    if not np.isscalar(run.counts):
        run.counts = _array(name, "counts", run.counts, graph.neighbours.shape, np.int32)
    elif takes_total:
        run.counts, run.mirrored = _array(name, "triangles", run.counts, (), np.int64), True
    else:
        raise UnavailableError("it returns a total and no counts, so it does only the task triangles")
    if run.cores is not None:
        run.cores = _array(name, "core flags", run.cores, (graph.vertices,), np.bool_)
    if "numba.cuda.simulator_init" in sys.modules:
        run.details["is_simulated"] = True
    elif "by_kernel_s" in run.details:
        run.details["by_kernel_s"] = _seconds(run.details["by_kernel_s"])
    return run


def _seconds(by_kernel: Any) -> dict[str, float]:
    if isinstance(by_kernel, dict) and all(
        isinstance(s, Real) and 0 <= float(s) < math.inf for s in by_kernel.values()
    ):
        return {kernel: float(seconds) for kernel, seconds in by_kernel.items()}
    raise ScancoreError(f"its by_kernel_s is {by_kernel!r}, and must give each kernel's name its seconds")


def _array(name: str, what: str, returned: Any, shape: tuple[int, ...], dtype: type) -> np.ndarray:
    given = np.asarray(returned)
    if given.dtype.kind not in "biuf":
        raise ScancoreError(f"it returned {type(returned).__name__} where an array of {what} is expected")
    if given.shape != shape:
        raise WrongAnswerError(f"{name} returns {what} of shape {given.shape}; the graph needs {shape}")
    with np.errstate(invalid="ignore"):
        array: np.ndarray = np.require(given, dtype, ["C", "W"])
    if given.dtype != dtype and not np.array_equal(array, given):
        raise WrongAnswerError(f"{name} returns {given[array != given][0]} among its {what}")
    return array
