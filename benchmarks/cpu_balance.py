"""Two threads against one, the serial share, and `auto` against the kernels that it chooses from.

    python benchmarks/cpu_balance.py GRAPH ... [--repeats N] [--eps EPS ...]

The things compared take turns, and a ratio is the median over the turns.
"""

import argparse
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest.mock import patch

import scancore
from scancore.support.parallel import run_pieces


def seconds(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def in_turns(works, repeats):
    return [[seconds(work) for work in works] for _ in range(repeats)]


def serial_share(work):
    """The part of a run on one thread that is spent outside the pieces that threads could share."""
    inside = []

    def timed(*arguments):
        start = perf_counter()
        results = run_pieces(*arguments)
        inside.append(perf_counter() - start)
        return results

    with ExitStack() as patches:
        for module in list(sys.modules.values()):
            if getattr(module, "__name__", "").startswith("scancore.") and "run_pieces" in vars(module):
                patches.enter_context(patch.object(module, "run_pieces", timed))
        whole = seconds(work)
    return 1 - sum(inside) / whole


def auto_over_best(graph, eps, repeats):
    ways = [
        partial(scancore.cluster, graph, eps, 5, kernel, 2) for kernel in ("auto", "cpu-pruned", "cpu-pivot")
    ]
    turns = in_turns(ways, repeats)
    return max(median(turn[0] / turn[other] for turn in turns) for other in (1, 2))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("graphs", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--eps", nargs="*", default=["0.1", "0.3", "0.6"])
    options = parser.parse_args()
    headings = ["Graph", "Two threads against one", "Serial share of counting", "Of clustering"]
    headings += [f"`auto` at eps {eps}" for eps in options.eps]
    print("|", " | ".join(headings), "|\n|---|" + "--:|" * (len(headings) - 1))
    for path in options.graphs:
        graph = scancore.read(path)
        count, cluster = (
            partial(scancore.count, graph, "cpu-pivot"),
            partial(scancore.cluster, graph, 0.2, 5, "auto"),
        )
        for warm_up in (count, cluster, partial(scancore.cluster, graph, kernel="cpu-pivot")):
            warm_up()
        turns = in_turns([partial(count, threads=1), partial(count, threads=2)], options.repeats)
        cells = [f"{median(one / two for one, two in turns):.2f}"]
        for work in (count, cluster):
            cells.append(f"{median(serial_share(partial(work, threads=1)) for _ in range(3)):.1%}")
        cells += [f"{auto_over_best(graph, eps, options.repeats):.2f}" for eps in options.eps]
        print(f"| {path.stem} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
