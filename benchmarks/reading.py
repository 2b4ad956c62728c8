"""Reading, writing and converting: the tables of docs/formats.md. Each step has a process of its own.

python benchmarks/reading.py text [--edges 10 100]     against NetworKit's reader
python benchmarks/reading.py bvgraph NAME.graph        arcs per second on one core
python benchmarks/reading.py convert [--edges 100]     time and peak memory
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from scancore.cli.main import app
from scancore.formats import bvgraph, folders
from scancore.formats.read import read
from scancore.formats.write.table import write_rows
from scancore.graph import store
from scancore.graph.build import arcs_of_rows
from scancore.graph.generators import generate
from scancore.study.bench.machine import peak_memory
from scancore.support.parallel import row_ranges, thread_count

DENSE = ("sorted", "shuffled", "both ways")
LISTINGS = (*DENSE, "64-bit ids", "names")


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def write_text(path, edges, listing):
    """A Barabasi-Albert graph of mean degree 20, whose ids are random unless it is to be sorted."""
    graph = generate({"generator": "barabasi_albert", "n": edges // 10, "m": 10})
    random = np.random.default_rng(0)
    ids = np.arange(graph.vertices) if listing == "sorted" else random.permutation(graph.vertices)
    if listing == "64-bit ids":
        ids = random.integers(0, 2**63, graph.vertices)
    if listing == "names":
        ids = np.array([f"user{number}" for number in ids], object)

    def batches():
        for first, last in row_ranges(graph.offsets, 1):
            bounds = graph.offsets[first : last + 1]
            u, v = arcs_of_rows(first, np.diff(bounds), graph.neighbours[bounds[0] : bounds[-1]])
            rows = np.flatnonzero((u < v) | (listing == "both ways"))
            rows = random.permutation(rows) if listing == "shuffled" else rows
            yield {"u": ids[u[rows]], "v": ids[v[rows]]}

    write_rows("", batches(), path, "\t")
    return graph.edges


def best_of(repeats, work):
    """The result, and the least wall and CPU seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter(), time.process_time()
        result = work()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return result, *np.min(times, axis=0)


def time_scancore(path, options):
    opening = path.with_name("warm-up.txt")
    with path.open("rb") as file:
        opening.write_bytes(b"".join(file.readlines(1 << 16)))
    read(opening)
    return best_of(options.repeats, lambda: read(path, threads=options.threads).edges)


def time_networkit(path, options, continuous):
    import networkit

    networkit.setNumberOfThreads(options.threads)
    reader = networkit.graphio.EdgeListReader("\t", 0, continuous=continuous)
    return best_of(options.repeats, lambda: reader.read(str(path)).numberOfEdges())


def text(options, folder):
    print("| Edges | Listing | Seconds | CPU seconds | NetworKit's seconds | Its CPU seconds | Ratio |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    path = folder / "graph.txt"
    for millions in options.edges or [10]:
        for listing in options.listings or LISTINGS:
            edges = in_own_process(write_text, path, millions * 10**6, listing)
            found, wall, cpu = in_own_process(time_scancore, path, options)
            assert found == edges
            peer = "| |"
            if millions <= 10:
                found, its_wall, its_cpu = in_own_process(time_networkit, path, options, listing in DENSE)
                assert found == edges
                peer = f"{its_wall:.1f} | {its_cpu:.1f} | {its_wall / wall:.1f}"
            print(f"| {millions}M | {listing} | {wall:.2f} | {cpu:.2f} | {peer} |", flush=True)


def decode(options, _):
    properties = bvgraph.read_properties(folders.companion(options.graph, ".properties"))
    arcs, wall, cpu = best_of(9, lambda: sum(len(v) for _, v in bvgraph.arcs(options.graph, properties)))
    print(f"{arcs:,} arcs: {arcs / wall / 1e6:.0f}M arcs/s by the clock, {arcs / cpu / 1e6:.0f}M by CPU time")


def run_convert(*arguments):
    _, wall, _ = best_of(1, lambda: app(["convert", *map(str, arguments)], standalone_mode=False))
    return wall, peak_memory()


def convert(options, folder):
    rows = ["| Edges | Step | Seconds | CSR (GB) | Peak (GB) | Allowed (GB) |\n|--:|---|--:|--:|--:|--:|"]
    source, stored = folder / "graph.txt", folder / "graph.csr"
    steps = {
        "text to store": (source, stored),
        "text to store, rev_deg": (source, stored, "--order", "rev_deg"),
        "store to text": (stored, source),
    }
    for millions in options.edges or [100]:
        in_own_process(write_text, source, millions * 10**6, (options.listings or ["both ways"])[0])
        for step, arguments in steps.items():
            wall, peak = in_own_process(run_convert, *arguments, "--threads", options.threads)
            size = store.load(stored).nbytes / 1e9
            memory = f"{size:.2f} | {peak / 1e9:.2f} | {1.5 * size + 1:.2f}"
            rows.append(f"| {millions}M | {step} | {wall:.1f} | {memory} |")
    print(*rows, sep="\n")


def main():
    tables = {"text": text, "bvgraph": decode, "convert": convert}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=tables)
    parser.add_argument("graph", type=Path, nargs="?", help="for bvgraph")
    parser.add_argument("--edges", type=int, nargs="+", help="in millions")
    parser.add_argument("--listings", nargs="+", choices=LISTINGS)
    parser.add_argument("--threads", type=int, default=thread_count())
    parser.add_argument("--repeats", type=int, default=3, help="for text; the best counts")
    options = parser.parse_args()
    if options.table == "bvgraph" and not options.graph:
        parser.error("bvgraph needs a graph")
    with tempfile.TemporaryDirectory() as folder:
        tables[options.table](options, Path(folder))


if __name__ == "__main__":
    main()
