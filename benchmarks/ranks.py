"""Counting with single-threaded ranks against one process, and the memory of a node (Linux, MPICH).

python benchmarks/ranks.py [--ranks 2] [--memory-nodes 1 2 4 8] [--edges 10] [--generators lfr] [STORE ...]

Its figures go in docs/mpi.md. It starts mpiexec, which listens on every address that it sees.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median

from generation import spec_of

import scancore
from scancore.api.dispatch import count_with
from scancore.graph import store
from scancore.graph.generators import generate
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.study.pipeline.measuring import mpiexec

KERNEL, REPEATS = "cpu-pivot", 7


def resident(field):
    """VmRSS or its high-water mark VmHWM. They include the touched pages of mapped files."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


def peak_growth(work):
    Path("/proc/self/clear_refs").write_text("5")  # resets the mark
    before = resident("VmRSS")
    work()
    return resident("VmHWM") - before


def as_rank(what, path):
    from scancore.mpi import commands, world

    with commands.start() as together:
        comm = world.start().COMM_WORLD

        def cluster(graph=None):
            graph = graph or together.open(lambda: scancore.read(path), {})
            together.cluster(graph, KERNEL, Options(), CoreRule.parse(0.2, 5))

        if what == "memory":
            cluster(generate(spec_of("rmat", 20_000), 1))  # to load the kernels
            figure = max(comm.allgather(peak_growth(cluster)))
        else:
            graph = store.load(path)
            figure = [time_both(comm, together, graph) for _ in range(REPEATS + 1)][1:]
        if together.is_first:
            print(json.dumps(figure))


def time_both(comm, together, graph):
    """One process, while the other ranks sleep, and then all of them."""
    from scancore.mpi.world import on_first

    def timed(count):
        start = time.perf_counter()
        counts = count(graph, KERNEL, Options())
        return time.perf_counter() - start, counts.triangles

    alone, triangles = on_first(comm, lambda: timed(count_with))
    comm.Barrier()
    shared, shared_triangles = timed(together.count)
    assert shared_triangles == triangles
    return alone, max(comm.allgather(shared))


def launch(ranks, what, path, as_nodes):
    os.environ["MPIR_CVAR_NOLOCAL"] = str(int(as_nodes))
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [*mpiexec(), "-n", str(ranks), sys.executable, __file__]
    return json.loads(subprocess.check_output([*command, "--as-rank", what, path], stdin=subprocess.DEVNULL))


def report(path, arguments):
    graph = store.load(path)
    print(f"{path.stem}: {graph.vertices:,} vertices, {graph.edges:,} edges, CSR of {graph.nbytes >> 20} MiB")
    for ranks, as_nodes in product(arguments.ranks, (False, True)):
        turns = launch(ranks, "time", path, as_nodes)
        alone, shared = map(median, zip(*turns, strict=True))
        what = f"{ranks} {'nodes' if as_nodes else 'ranks'}"
        print(f"  one process {alone:.3f} s, {what} {shared:.3f} s: {alone / shared:.2f}x", flush=True)
    for nodes in arguments.memory_nodes:
        print(f"  {nodes} nodes: at most {launch(nodes, 'memory', path, True) >> 20} MiB each", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", type=Path, nargs="*")
    parser.add_argument("--ranks", type=int, nargs="*", default=[2])
    parser.add_argument("--memory-nodes", type=int, nargs="*", default=[1, 2, 4, 8])
    parser.add_argument("--edges", type=float, default=10, help="in millions")
    parser.add_argument("--generators", nargs="+", default=["lfr", "rmat", "uniform"])
    parser.add_argument("--as-rank", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_rank:
        return as_rank(arguments.as_rank, *arguments.stores)
    for path in arguments.stores:
        report(path, arguments)
    for generator in [] if arguments.stores else arguments.generators:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{generator}.csr")
            store.save(generate(spec_of(generator, int(arguments.edges * 1e6))), path)
            report(path, arguments)


if __name__ == "__main__":
    main()
