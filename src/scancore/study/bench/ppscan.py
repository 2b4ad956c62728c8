"""A user's own build of ppSCAN (RapidsAtHKUST/ppSCAN). It prunes, so it gives cores but no counts."""

from decimal import Decimal
from pathlib import Path

import numpy as np

from scancore.formats import ppscan
from scancore.graph.csr import Graph
from scancore.kernel.variant import CLUSTER
from scancore.study.bench import programs
from scancore.study.bench.job import Job
from scancore.study.bench.record import OWN_CLOCK
from scancore.study.bench.trial import Outcome, Trial, Trials, time_columns
from scancore.support.errors import ScancoreError, UnavailableError

_CORE_CHECKING_PHASES = ("prune execution time", "first-phase bsp time", "second-phase bsp time")
_WHOLE_CLUSTERING = "Total time without IO"


def prepared(graph: Graph, job: Job) -> Trials:
    if (job.rule.eps * 100).denominator != 1:
        raise UnavailableError(f"ppSCAN takes at most two decimals of eps, not {job.record.eps}")
    if not 0 < len(graph.neighbours) < 2**31:
        raise UnavailableError("ppSCAN takes from 1 to 2^30 - 1 edges")
    folder = Path(job.scratch, "graph")
    ppscan.write(graph, folder)

    def trial() -> Trial:
        assert job.variant.command
        eps, mu = f"{Decimal(job.record.eps):.2f}", str(job.rule.mu)
        done = programs.run([*job.variant.command.arguments, str(folder), eps, mu, "output"], folder.parent)
        core_checking = sum(_seconds(done, phase) for phase in _CORE_CHECKING_PHASES)
        clustering = _seconds(done, _WHOLE_CLUSTERING)
        listing, cores = folder / f"result-{eps}-{mu}.txt", np.zeros(graph.vertices, np.bool_)
        with listing.open() as lines:
            cores[[int(line.split()[1]) for line in lines if line.startswith("c ")]] = True
        listing.unlink()
        outcome = Outcome(found=cores)
        return Trial(
            outcome.answer(graph, job.record.threads),
            time_columns(clustering if job.record.task == CLUSTER else core_checking),
            details={"clustering_s": clustering},
            peak_memory=done.peak_memory,
            clock=OWN_CLOCK,
            outcome=outcome,
        )

    return trial


def _seconds(done: programs.Finished, label: str) -> float:
    if label not in done.printed:
        raise ScancoreError(f"ppSCAN printed no {label!r}; build ppSCAN-release at commit 2fea37c")
    return done.number(rf"{label}:\s*(\d+) ms", "time") / 1000
