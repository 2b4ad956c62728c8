"""Time per edge and peak memory of the generators and of rev_deg, each in a process of its own.

python benchmarks/generation.py [--edges 10 100] [--generators rmat lfr] [--threads 2]
"""

import argparse
import math
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from scancore.bench.machine import peak_memory
from scancore.graph import store
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder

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


def time_generation(generator, edges, path, threads):
    generate(spec_of(generator, 10_000), threads)
    start = time.perf_counter()
    graph = generate(spec_of(generator, edges), threads)
    seconds = time.perf_counter() - start
    store.save(graph, path)
    return graph.edges, graph.nbytes, seconds, peak_memory()


def time_rev_deg(path, threads):
    reorder(generate(spec_of("uniform", 10_000), threads), "rev_deg", threads)
    graph = store.load(path)
    start = time.perf_counter()
    graph = reorder(graph, "rev_deg", threads, spill_folder=path.parent)
    seconds = time.perf_counter() - start
    store.save(graph, path)
    return graph.edges, graph.nbytes, seconds, peak_memory()


def report(step, function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        edges, size, seconds, peak = process.submit(function, *arguments).result()
    figures = f"{edges / 1e6:.1f}M | {seconds:.2f} | {seconds / edges * 1e9:.0f}"
    print(f"| {step} | {figures} | {size / 1e9:.2f} | {peak / 1e9:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs="+", default=[10, 100], help="in millions")
    parser.add_argument("--generators", nargs="+", choices=GENERATORS, default=GENERATORS[:3])
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    print("| Step | Edges | Seconds | ns per edge | CSR (GB) | Peak (GB) |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "graph.csr"
        for generator in options.generators:
            for millions in options.edges:
                report(generator, time_generation, generator, millions * 10**6, path, options.threads)
                report(f"rev_deg of {generator}", time_rev_deg, path, options.threads)


if __name__ == "__main__":
    main()
