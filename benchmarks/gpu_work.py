"""The work that each CUDA variant's compiled PTX does, counted on the CPU. It fills a table in docs/gpu.md.

    python -m benchmarks.gpu_work [GRAPH ...] [--kernel NAME] [--order ORDER] [--by-kernel]

These are counts, not times. Only the transactions vary, slightly, with where the buffers happen to lie.
"""

import argparse
from collections import Counter
from pkgutil import resolve_name

from scancore.cuda.launcher import launch
from scancore.formats.read import read
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.registry import KERNELS, is_cuda
from scancore.kernel.rule import CoreRule
from tests.support.ptx.device import PtxDevice

SPECS = {
    "R-MAT": {"generator": "rmat", "scale": 12, "edge_factor": 16},
    "Barabasi-Albert": {"generator": "barabasi_albert", "n": 3_000, "m": 20},
    "LFR": {"generator": "lfr", "n": 2_500, "k": 40, "clustering": 0.3},
}
PER_EDGE = ("instructions", "transactions", "global_atomics", "shared_atomics")
HEADINGS = ("Graph", "Order", "Variant", "Instructions", "Transactions", "Global atomics", "Shared atomics")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("graphs", nargs="*", metavar="GRAPH")
    parser.add_argument("--kernel", action="append", choices=list(filter(is_cuda, KERNELS)))
    parser.add_argument("--order", action="append", choices=("original", "random", "rev_deg"))
    parser.add_argument("--by-kernel", action="store_true", help="a row for each of a variant's kernels")
    arguments = parser.parse_args()
    print_row([*HEADINGS, "Lanes busy"])
    print_row(["---"] * 3 + ["---:"] * 5)
    for name in arguments.graphs or SPECS:
        graph = generate(SPECS[name]) if name in SPECS else read(name)
        for order in arguments.order or ("random", "rev_deg"):
            for variant in arguments.kernel or filter(is_cuda, KERNELS):
                by_kernel = count_work(reorder(graph, order), variant)
                rows = by_kernel if arguments.by_kernel else {variant: sum(by_kernel.values(), Counter())}
                for label, work in rows.items():
                    print_row([name, order, label, *figures(work, graph.edges)])


def count_work(graph, variant):
    device = PtxDevice()
    launch(resolve_name(KERNELS[variant]), graph, Options(), CoreRule.parse("0.2", 5), [device])
    return device.work


def figures(work, edges):
    busy = work["lane_instructions"] / (32 * work["instructions"])
    return [*(f"{work[name] / edges:,.1f}" for name in PER_EDGE), f"{busy:.0%}"]


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
