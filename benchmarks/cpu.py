"""Counting and clustering on the CPU, interleaved with the peers, from memory to memory.

python benchmarks/cpu.py GRAPH... [--acctricnt PROGRAM...] [--ppscan PROGRAM] [--networkit] [--scaling]

The C++ programs are the user's own builds; their times are those that they print, without input and output.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import scancore
from scancore.bench.peers.lower_triangle import LowerTriangle
from scancore.formats import ppscan

EPS = ("0.2", "0.5", "0.8")
MU = 5
SWEEP = (["0.2", "0.4", "0.6", "0.8"], [2, 5, 10])


def wall_time(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def printed_by(command):
    return subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True
    ).stdout


def time_acctricnt(program, folder, order, threads):
    try:
        printed = printed_by([program, folder, 0.2, MU, threads, order, os.devnull])
    except subprocess.CalledProcessError:  # not every program takes every order
        print(f"{Path(program).name} failed in the order {order}", file=sys.stderr)
        return math.inf
    times = dict(re.findall(r"(Reordering|Computation) Cost[^\d\n]*([\d.]+)", printed))
    return float(times["Computation"]) + float(times.get("Reordering", 0))


def time_ppscan(program, folder, eps):
    return int(re.search(r"Total time without IO:(\d+) ms", printed_by([program, folder, eps, MU]))[1]) / 1000


def networkit_timer(graph, threads):
    import networkit

    networkit.setNumberOfThreads(threads)
    lower, theirs = LowerTriangle(graph), networkit.Graph(graph.vertices)
    theirs.addEdges((lower.rows.astype(np.uint64), lower.columns.astype(np.uint64)))
    theirs.indexEdges()
    return partial(wall_time, lambda: networkit.sparsification.TriangleEdgeScore(theirs).run())


def contests(graph, folder, options):
    """For each task, our timer and the timers whose best time it is compared with."""
    threads = options.threads
    count = partial(wall_time, scancore.count, graph, "cpu-pivot")
    cluster = {eps: partial(wall_time, scancore.cluster, graph, eps, MU, "cpu-pruned") for eps in EPS}
    if options.acctricnt:
        programs = [(program, folder, order) for program in options.acctricnt for order in options.orders]
        yield (
            "count / AccTriCnt",
            partial(count, threads),
            [partial(time_acctricnt, *p, threads) for p in programs],
        )
    if options.networkit:
        yield "count / NetworKit", partial(count, threads), [networkit_timer(graph, threads)]
    for eps in EPS if options.ppscan else ():
        yield (
            f"cluster {eps} / ppSCAN",
            partial(cluster[eps], threads),
            [partial(time_ppscan, options.ppscan, folder, eps)],
        )
    if options.scaling:
        yield "count / one thread", partial(count, threads), [partial(count, 1)]
        yield "cluster 0.2 / one thread", partial(cluster["0.2"], threads), [partial(cluster["0.2"], 1)]
        counts, points = scancore.count(graph, "cpu-pivot", threads), len(SWEEP[0]) * len(SWEEP[1])
        yield (
            "sweep point / count",
            lambda: wall_time(counts.sweep, *SWEEP) / points,
            [partial(count, threads)],
        )


def compete(ours, theirs, rounds):
    """The best time of each side. After a round, peers that took half as long again as the best drop out."""
    ours()
    our_times, their_times = [], {timer: [] for timer in theirs}
    for _ in range(rounds):
        our_times.append(ours())
        for timer, times in their_times.items():
            times.append(timer())
        best = min(map(min, their_times.values()))
        their_times = {timer: times for timer, times in their_times.items() if min(times) <= 1.5 * best}
    return min(our_times), best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, nargs="+")
    parser.add_argument("--acctricnt", nargs="+", metavar="PROGRAM")
    parser.add_argument("--orders", nargs="+", default=["orig", "deg"], help="AccTriCnt's reordering methods")
    parser.add_argument("--ppscan", metavar="PROGRAM")
    parser.add_argument("--networkit", action="store_true")
    parser.add_argument("--scaling", action="store_true", help="also time one thread, and a sweep")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])  # ppSCAN has no such option
    os.environ["OMP_NUM_THREADS"] = str(options.threads)
    ratios = {}
    print("| Graph | Edges | Task / against | Ours (s) | Other (s) | Ratio |\n|---|--:|---|--:|--:|--:|")
    for path in options.graphs:
        graph = scancore.read(path)
        graph = replace(graph, offsets=graph.offsets.copy(), neighbours=graph.neighbours.copy())
        with tempfile.TemporaryDirectory() as scratch:
            ppscan.write(graph, Path(scratch, "graph"))
            for task, ours, theirs in contests(graph, Path(scratch, "graph"), options):
                our_time, their_time = compete(ours, theirs, options.rounds)
                ratios.setdefault(re.sub(r" 0\.\d", "", task), []).append(their_time / our_time)
                times = f"{our_time:.3f} | {their_time:.3f} | {their_time / our_time:.2f}"
                print(f"| {path.stem} | {graph.edges / 1e6:.1f}M | {task} | {times} |", flush=True)
    for task, values in ratios.items():
        print(f"{task}: geometric mean {geometric_mean(values):.2f}, least {min(values):.2f}")


if __name__ == "__main__":
    main()
