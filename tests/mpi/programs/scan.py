"""Run under mpiexec: counts, cores and clusters over the ranks, against the oracle and one process."""

import sys
from itertools import combinations, pairwise, product

import numpy as np

from scancore.cpu.pivot import exchange, lists
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.mpi import mirror, rank, world
from scancore.mpi.collectives import Collectives, Network
from scancore.mpi.counting import count_share
from scancore.scan.from_counts import cluster_from_counts
from scancore.study.bench.job import Job
from scancore.study.bench.ranks import trial_over_ranks
from scancore.study.bench.record import Record
from scancore.study.bench.trial import Outcome
from scancore.study.bench.variants import VARIANTS
from tests.support.graphs import make_graph, naive_cores, naive_counts

random = np.random.default_rng(6)
CLIQUES = [pair for _ in range(25) for pair in combinations(random.choice(200, 6).tolist(), 2)]
GRAPHS = [
    make_graph([]),
    make_graph([], [1, 2, 3]),
    make_graph([(1, 2)]),
    make_graph(combinations(range(4), 2), [9]),
    make_graph([(40, leaf) for leaf in range(80)] + [(0, 79)]),
    make_graph(pairwise(random.permutation(150).tolist())),  # one cluster that winds through every rank
    make_graph(CLIQUES + [(77, v) for v in range(0, 200, 2)], range(210)),
]
DENSE = make_graph(np.argwhere(random.random((150, 150)) < 0.5).tolist())  # its lists have blocks
RULE = CoreRule.parse(0.5, 2)


def check(graph, kernel, options, ranks):
    counts, cores = np.array(naive_counts(graph), np.int32), np.array(naive_cores(graph, 0.5, 2), bool)
    run, member = count_share(graph, kernel, options, ranks)
    assert member.allgather(run.counts).tolist() == counts.tolist()
    together = cluster_from_counts(graph, run.counts, RULE, options.threads, member)
    assert all(map(np.array_equal, together, cluster_from_counts(graph, counts, RULE, 1)))
    job = Job(Record("any", "original", kernel, eps="0.5", mu=2), VARIANTS[kernel])
    trial = trial_over_ranks(graph, job, options, ranks)
    assert trial.answer == Outcome(counts, cores).answer(graph, 1)
    assert trial.details["communication_bytes"] >= graph.vertices * (ranks.size - 1)


rank._FEWEST_JOINS = 1
exchange._SHORTEST_STEP = 1
with world.job() as comm:
    for kernel in sys.argv[1:]:
        # Both ways of sending counts, and both MPI's collectives and ours.
        for mirror._SPARSE_COST, threads, network in [
            (0, 1, Network()),
            (10**9, 3, Network(tree="3x3", alltoall="optimal", allgather="bruck")),
        ]:
            with Collectives(comm, network) as ranks:
                for graph in GRAPHS:
                    check(graph, kernel, Options(threads, emulate=kernel.startswith("cuda")), ranks)
    # Each kind of list, as if on several nodes, in one step and in many.
    rank.MpiRank.is_one_node = False
    with Collectives(comm, Network(tree="3x3", alltoall="optimal")) as ranks:
        for exchange.BUFFERS, tables in product((100, 0), product((True, False), repeat=2)):
            lists.choose_tables = lambda *_, tables=tables: tables
            for graph in [*GRAPHS, DENSE] if "cpu-pivot" in sys.argv else []:
                run, member = count_share(graph, "cpu-pivot", Options(2), ranks)
                assert member.allgather(run.counts).tolist() == naive_counts(graph)
    if comm.rank == 0:
        print("checked")
