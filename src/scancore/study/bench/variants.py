"""Every shipped variant that can be timed: the library's kernels, its other ways to cluster, and the peers.

An adapter is a function `(graph, job)`. It hands the graph over, untimed, and returns a function that
runs one trial. The fairness rules are in docs/benchmark.md.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from scancore.kernel.variant import CLUSTER, CLUSTERS, CORE_CHECKING, CORES, Variant
from scancore.scan.registry import KERNELS

PLACEHOLDERS = ("graph", "output", "eps", "mu", "threads", "gpus", "scratch")
SECONDS_PER_UNIT = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}

# {{name}} stands for the text {name}, and a shell's ${name} is left alone.
_BRACES = re.compile(r"\{(\{\w+\})\}|(?<!\$)\{([A-Za-z_]\w*)\}")


def _adapter(name: str, source: str, **facts: Any) -> Variant:
    return Variant(name, f"scancore.study.bench.{source}", adapter=True, **facts)


_PRUNING_TASKS = (CORE_CHECKING, CLUSTER)
_ADAPTERS = [
    _adapter("cpu-pruned", "adapters:pruned", tasks=_PRUNING_TASKS, returns=CLUSTERS, ours=True),
    _adapter("networkit", "libraries:with_networkit", library=("networkit", "networkit")),
    _adapter("graphblas", "libraries:with_graphblas", library=("graphblas", "suitesparse-graphblas")),
    _adapter("ppscan", "ppscan:prepared", tasks=_PRUNING_TASKS, returns=CORES),
    _adapter("cpu-auto", "adapters:cheapest", tasks=(CLUSTER,), returns=CLUSTERS, ours=True),
]
VARIANTS = KERNELS | {variant.name: variant for variant in _ADAPTERS}


def named_in(arguments: Iterable[str]) -> set[str]:
    return {match[2] for argument in arguments for match in _BRACES.finditer(argument) if match[2]}


def filled(arguments: Iterable[str], values: Mapping[str, object], is_final: bool = True) -> list[str]:
    """Unless it is final, the other placeholders and the doubled braces are left for later."""

    def text_for(match: re.Match[str]) -> str:
        if match[2] in values:
            return str(values[match[2]])
        return match[1] if is_final else match[0]

    return [_BRACES.sub(text_for, argument) for argument in arguments]
