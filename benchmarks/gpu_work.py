"""The work that each CUDA variant's compiled PTX does, counted on the CPU. It fills docs/gpu.md's tables.

    python -m benchmarks.gpu_work [GRAPH ...] [--kernel NAME] [--order ORDER] [--task TASK] [--by-kernel]

These are counts, not times.
"""

import argparse
from collections import Counter
from pkgutil import resolve_name

import numpy as np

import scancore
from scancore.cuda.launcher import Request
from scancore.cuda.pivot import counting, mirror, similarity
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CORE_CHECKING, COUNT, TASKS
from scancore.scan.registry import KERNELS, is_cuda
from scancore.study.bench.gpu_check.graphs import LARGE_SPECS
from tests.support.ptx.device import PtxDevice

SPECS = {"rmat_scale15": {"generator": "rmat", "scale": 15, "edge_factor": 16}, **LARGE_SPECS}
PER_EDGE = ("instructions", "transactions", "global_atomics", "shared_atomics")
HEADINGS = (
    "Graph",
    "Order",
    "Variant",
    "Task",
    "Instructions",
    "Transactions",
    "Global atomics",
    "Shared atomics",
)
H100_BLOCKS = 132 * 16
# The rows of count_by_search are too few to sample.
SAMPLED = (counting.count_by_thread.name, counting.count_by_warp.name, counting.count_by_block.name)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("graphs", nargs="*", metavar="GRAPH", help=f"a file, or one of {', '.join(SPECS)}")
    parser.add_argument("--kernel", action="append", choices=list(filter(is_cuda, KERNELS)))
    parser.add_argument("--order", action="append", choices=("original", "random", "rev_deg"))
    parser.add_argument("--task", action="append", choices=TASKS, help="of cuda-pivot; the others only count")
    parser.add_argument(
        "--sample", type=int, metavar="N", help="run every Nth block of cuda-pivot's counting"
    )
    parser.add_argument("--by-kernel", action="store_true", help="also a row for each of a variant's kernels")
    arguments = parser.parse_args()
    print_row([*HEADINGS, "Lanes busy"])
    print_row(["---"] * 4 + ["---:"] * 5)
    for name in arguments.graphs or ["rmat_scale15"]:
        loaded = generate(SPECS[name]) if name in SPECS else scancore.read(name)
        for order in arguments.order or ("random", "rev_deg"):
            graph = reorder(loaded, order)
            for variant in arguments.kernel or filter(is_cuda, KERNELS):
                method = resolve_name(KERNELS[variant].source)
                for task in [
                    task for task in arguments.task or (COUNT, CORE_CHECKING) if task in method.tasks
                ]:
                    device = SampledDevice(graph, arguments.sample) if arguments.sample else LargeDevice()
                    method.launch(Request(graph, Options(), task, CoreRule.parse("0.2", 5)), [device])
                    rows = {variant: sum(device.work.values(), Counter())} | (
                        device.work if arguments.by_kernel else {}
                    )
                    for label, work in rows.items():
                        print_row([name, order, label, task, *figures(work, graph.edges)])


class LargeDevice(PtxDevice):
    endless = 1 << 62  # blocks run one after another, so the first persistent one does all the work

    def __init__(self):
        super().__init__(memory=1 << 36)


class SampledDevice(LargeDevice):
    """Runs a sample of the counting kernels' blocks, and scales their work up. Every other kernel runs whole.

    The blocks stride over the pivots, so each is a fair sample. Later kernels are given the CPU's counts.
    """

    def __init__(self, graph, step):
        super().__init__()
        self.resident_blocks, self._step = H100_BLOCKS, step
        self._counts = scancore.count(graph, "cpu-pivot").entry_counts

    def execute(self, kernel, blocks, arguments):
        if kernel.name in (similarity.tally_similar.name, mirror.zero_unowned.name):
            rows, counts = arguments[:2]
            np.copyto(counts, self._counts[rows.base :][: len(counts)], where=counts >= 0)
        if kernel.name not in SAMPLED:
            super().execute(kernel, blocks, arguments)
            return
        before, scale = self.work.pop(kernel.name, Counter()), blocks / len(range(0, blocks, self._step))
        super().execute(kernel, blocks, arguments, slice(None, None, self._step))
        self.work[kernel.name] = before + Counter(
            {name: scale * done for name, done in self.work[kernel.name].items()}
        )


def figures(work, edges):
    busy = work["lane_instructions"] / (32 * work["instructions"])
    return [*(f"{work[name] / edges:,.1f}" for name in PER_EDGE), f"{busy:.0%}"]


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
