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
from scancore.cuda.launcher import Launch, Method, Request
from scancore.cuda.pivot import clustering, orientation, tallying
from scancore.cuda.pivot.card import Job, PivotCard
from scancore.cuda.pivot.plan import make_plan, smallest_budget
from scancore.cuda.pivot.similarity import Threshold, flag_cores
from scancore.cuda.pivot.tallying import Queues
from scancore.cuda.plan import Shape
from scancore.cuda.pool import Pool
from scancore.graph.csr import Graph
from scancore.kernel.assignment import Assignment
from scancore.kernel.contract import Options, TaskRun
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT

_COUNTING = orientation.KERNELS + tallying.KERNELS
_KERNELS = {
    COUNT: _COUNTING + tallying.MIRRORING_KERNELS,
    CORE_CHECKING: (*_COUNTING, *tallying.TALLYING_KERNELS, flag_cores),
    CLUSTER: _COUNTING + tallying.TALLYING_KERNELS + clustering.KERNELS,
}


class PivotMethod(Method):
    kernels = tuple(dict.fromkeys(kernel for of_task in _KERNELS.values() for kernel in of_task))
    tasks = tuple(_KERNELS)
    mirrors = True

    def scan(self, graph: Graph, options: Options, rule: CoreRule, task: str) -> TaskRun:
        """The core flags or the clusters, without the counts."""
        return self.launch(Request(graph, options, task, rule))

    def smallest_budget(self, shape: Shape, task: str = COUNT) -> int:
        return smallest_budget(shape, task)

    def run(self, request: Request, shape: Shape, devices: list[Device]) -> Launch:
        options = request.options
        plan_for = partial(make_plan, request.graph, request.share.rows, shape, request.task, len(devices))
        with Pool(PivotCard, devices, options.threads) as pool:
            budget = pool.load(_KERNELS[request.task], options.gpu_memory)
            plan = pool.allocate(plan_for, budget, smallest_budget(shape, request.task))
            job = Job(request.graph, plan, peers=all(pool.each(lambda card: card.device.reaches(devices))))
            pool.phase(lambda card: card.begin(job))
            done = Launch(_answer(pool, request, job), plan.passes)
        done.account_for(pool, plan.buffers)
        return done


def _answer(pool: Pool[PivotCard], request: Request, job: Job) -> np.ndarray | Assignment:
    plan, rule = job.plan, request.rule
    lists, queues = orientation.Orientation(pool, plan), Queues(plan, job.peers, request.options.balance)
    if request.task == COUNT:
        return tallying.every_count(pool, request, plan, lists, queues)
    assert rule is not None
    tallying.tally_similar(pool, Threshold(rule.numerator, rule.denominator, rule.mu), plan, lists, queues)
    if request.task == CLUSTER:
        return clustering.cluster(pool, plan, rule.mu)
    return clustering.core_flags(pool, rule.mu)


count = PivotMethod()
scan = count.scan
