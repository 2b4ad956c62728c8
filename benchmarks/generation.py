"""Time per edge and peak memory of the generators and of rev_deg, each in a process of its own.

python benchmarks/generation.py [--edges 10 100] [--generators rmat lfr] [--threads 2]

It prints the table of docs/datasets.md.
"""

import argparse
import math
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from scancore.graph import store
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.study.bench.machine import peak_memory

GENERATORS = ("barabasi_albert", "rmat", "uniform", "lfr")


def spec_of(generator, edges):
    scale = round(math.log2(edges / 16))
    parameters = {
        "barabasi_albert": {"n": edges // 20, "m": 20},
        "rmat": {"scale": scale, "edge_factor": round(edges / 2**scale)},
        "uniform": {"n": edges // 20, "k": 40},
        "lfr": {"n": edges // 20, "k": 40, "clustering": 0.3},
    }
    return {"generator": generator, **parameters[generator]}


def clocks():
    """Wall seconds, and CPU seconds with those of LFR's worker processes."""
    now = os.times()
    return np.array([now.elapsed, now.user + now.system + now.children_user + now.children_system])


def time_generation(generator, edges, path, threads):
    generate(spec_of(generator, 10_000), threads)
    start = clocks()
    graph = generate(spec_of(generator, edges), threads)
    seconds = clocks() - start
    store.save(graph, path)
    return graph.edges, graph.nbytes, seconds, peak_memory()


def time_rev_deg(path, threads):
    reorder(generate(spec_of("uniform", 10_000), threads), "rev_deg", threads)
    graph = store.load(path)
    start = clocks()
    graph = reorder(graph, "rev_deg", threads, spill_folder=path.parent)
    seconds = clocks() - start
    store.save(graph, path)
    return graph.edges, graph.nbytes, seconds, peak_memory()


def report(step, function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        edges, size, (wall, cpu), peak = process.submit(function, *arguments).result()
    figures = f"{edges / 1e6:.1f}M | {cpu / edges * 1e9:.0f} | {size / 1e9:.2f} | {peak / 1e9:.2f}"
    print(f"| {step} | {figures} | {wall:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs="+", default=[10, 100], help="in millions")
    parser.add_argument("--generators", nargs="+", choices=GENERATORS, default=GENERATORS[:2])
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    print("| Step | Edges | CPU ns per edge | CSR (GB) | Peak (GB) | Wall (s) |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "graph.csr"
        for generator in options.generators:
            for millions in options.edges:
                report(generator, time_generation, generator, millions * 10**6, path, options.threads)
                report(f"rev_deg of {generator}", time_rev_deg, path, options.threads)


if __name__ == "__main__":
    main()
