"""cuda-pivot: the pivot algorithm, and the whole of SCAN after it, on the device.

Rank vertices by (degree, id), and let N+(u) be the neighbours that outrank u; these lists are short in any
vertex order. A pivot y scans N+(u) for each neighbour u that it outranks. Whenever it finds a neighbour w
of its own there, it credits (y, u) and (y, w). That completes the counts of the edges that y outranks, which
it *owns*, with no write outside its own row. So a GPU needs every list, but only its own share of the rows.

`plan` cuts the rows into pieces. Each piece is oriented, and the GPUs exchange their lists (`orientation`).
Each piece is then counted (`similarity`, `bins`, `counting`), and its counts are either mirrored (`mirror`)
or reduced at once to tallies and marks (`tallying`), which give the clusters (`forest`, `clustering`).
"""

from functools import partial

import numpy as np

from scancore.cuda.device import Device
from scancore.cuda.language import kernels_in
from scancore.cuda.launcher import Method, Request
from scancore.cuda.pivot import (
    bins,
    clustering,
    counting,
    forest,
    mirror,
    orientation,
    selection,
    similarity,
    tallying,
)
from scancore.cuda.pivot.card import Job, PivotCard
from scancore.cuda.pivot.plan import make_plan, smallest_budget
from scancore.cuda.plan import Shape
from scancore.cuda.pool import Pool
from scancore.graph.csr import Graph
from scancore.kernel.assignment import Assignment
from scancore.kernel.contract import Options, TaskRun
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT

_COUNTING = (*kernels_in(orientation, selection, bins, counting), similarity.open_edges, similarity.list_keys)
_TALLYING = (*_COUNTING, similarity.tally_similar, similarity.add_tallies)
_KERNELS = {
    COUNT: _COUNTING + kernels_in(mirror),
    CORE_CHECKING: (*_TALLYING, similarity.flag_cores),
    CLUSTER: _TALLYING + kernels_in(forest),
}


class PivotMethod(Method):
    kernels = tuple(dict.fromkeys(sum(_KERNELS.values(), ())))
    tasks = tuple(_KERNELS)
    mirrors = True
    smallest_budget = staticmethod(smallest_budget)

    def run(self, request: Request, shape: Shape, devices: list[Device]) -> TaskRun:
        graph, options, task, rule = request
        plan_for = partial(make_plan, graph, request.share.rows, shape, task, len(devices))
        with Pool(PivotCard, devices, options.threads) as pool:
            plan = pool.allocate(_KERNELS[task], plan_for, smallest_budget(shape, task), options.gpu_memory)
            peers = all(pool.each(lambda card: card.device.reaches(devices)))
            job = Job(graph, plan, peers, options.balance, marks_on_host={})
            pool.phase(lambda card: card.begin(job))
            answer: np.ndarray | Assignment
            if task == COUNT:
                answer = tallying.every_count(pool, job, request)
            else:
                assert rule
                tallying.tally_similar(
                    pool, job, similarity.Threshold(rule.numerator, rule.denominator, rule.mu)
                )
                if task == CLUSTER:
                    answer = clustering.cluster(pool, graph.vertices, rule.mu)
                else:
                    answer = clustering.core_flags(pool, rule.mu)
        return pool.account(answer, plan.passes)


count = PivotMethod()


def scan(graph: Graph, options: Options, rule: CoreRule, task: str) -> TaskRun:
    """The core flags or the clusters, without the counts."""
    return count.launch(Request(graph, options, task, rule))
