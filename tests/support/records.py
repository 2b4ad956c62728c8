"""Made-up run records for testing the report. No time here was measured."""

from dataclasses import replace
from itertools import product

import numpy as np

from scancore.study.bench.record import Record
from scancore.study.datasets.catalogue import PUBLISHED, estimate_size, published_timings

LAPTOP = {"cpu": "Test CPU", "cores": 2, "memory_bytes": 16 << 30, "gpus": []}
SERVER = {"cpu": "Test server CPU", "cores": 16, "memory_bytes": 128 << 30, "gpus": ["Test GPU"]}
AWKWARD_NAMES = [
    "<b>",
    "a b;c",
    "=1+1",
    '@a,"b"',
    "[x](y) *z* _w_ `v` ~~u~~",
    "</style><script>1</script>&amp;",
    r"$\bad{$ 50% #1 & a|b ^ \\ é",
]


def record(variant="cpu-pivot", seconds=1.0, spread=(0.99, 1.0, 1.01), **fields):
    """Each factor of `spread` is a round of one repeat."""
    on_gpu = variant.startswith("cuda-")
    shares = {"core_checking_s": 1, "bin_search_s": 0.1, "sim_cal_s": 0.2, "compute_s": 0.7}
    shares["without_transfer_s"] = 0.9 if on_gpu else 1
    made = Record(
        "g",
        "original",
        variant,
        gpus=int(on_gpu),
        threads=2,
        vertices=100,
        edges=500,
        triangles=40,
        cores=7,
        digest="counts",
        cores_digest="cores",
        samples={column: [seconds * share * factor for factor in spread] for column, share in shares.items()},
        graph_notes={"fingerprint": "0000aaaa"},
        hardware=SERVER if on_gpu else LAPTOP,
        versions={"scancore": "0.1.0", "numba": "0.68"},
        created="2020-01-02T03:04:05+00:00",
    )
    made = replace(made, **fields)
    rounds = len(made.samples.get("core_checking_s", []))
    taken = [{"machine": made.hardware.get("id", ""), "run": "one"}] * rounds
    return replace(made, rounds=fields.get("rounds", taken))


def untimed(variant, status, **fields):
    answer = dict.fromkeys(("vertices", "edges", "triangles", "cores", "digest", "cores_digest"))
    return record(variant, status=status, samples={}, graph_notes={}, hardware=LAPTOP, **answer, **fields)


def on_cpu(names, threads=(2,), ranks=(1,)):
    """A run on a machine without a GPU."""
    seconds = {"cpu-merge": 1.2, "cpu-bitmap": 0.5, "cpu-pivot": 0.09}
    records = []
    for name, order in product(names, ("original", "rev_deg")):
        records.append(untimed("cuda-4-8", "too few GPUs", dataset=name, order=order))
        records += [
            record(
                variant,
                seconds[variant] / (each * count),
                dataset=name,
                order=order,
                threads=each,
                ranks=count,
            )
            for variant, each, count in product(seconds, threads, ranks)
        ]
    return records


def like_published(names=PUBLISHED, factor=0.25, gpus=(1,)):
    """The published table, `factor` times as long, on each number of GPUs."""
    random = np.random.default_rng(0)
    records = []
    for (name, order, variant), row in published_timings().items():
        if name not in names:
            continue
        vertices, edges = estimate_size(PUBLISHED[name])
        sizes = {"vertices": vertices, "edges": edges, "triangles": PUBLISHED[name].get("triangles", 1)}
        for count in gpus:
            seconds = row["core_checking_s"] * factor / count ** random.uniform(0.6, 0.9)
            details = {"busy_s": random.uniform(0.6, 1, count).tolist()}
            spread = (0.999, 1, 1.001)
            records.append(
                record(
                    variant, seconds, spread, dataset=name, order=order, gpus=count, details=details, **sizes
                )
            )
    return records
