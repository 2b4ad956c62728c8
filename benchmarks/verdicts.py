"""How often the workflow's verdicts are right on this machine, at the default rounds and repeats.

    python benchmarks/verdicts.py FOLDER

User kernels run cpu-pivot's count either twice or three times, so two of them do identical work or work in a
ratio of 1.5. Four are measured while the machine seems 1.4 times slower. Four more are then added, as a user
would add them, and the slowness is gone. Last, two are measured in another folder, for `scancore compare`.
"""

import argparse
import os
import subprocess
import sys
from itertools import combinations, product
from pathlib import Path
from statistics import geometric_mean

import yaml

from scancore.study.bench.record import Record
from scancore.study.report.comparisons import matches
from scancore.study.report.grouping import grouped, runs_of, sections, total
from scancore.study.report.sources import read_results
from scancore.study.report.statistics import DIFFERENT_RUNS, FASTER, UNDECIDED, speed_up

KERNELS = """
import os
from time import perf_counter

from scancore.scan.core_checking import check_cores

def repeated(times):
    def count(graph, options, rule):
        start = perf_counter()
        for _ in range(times):
            run = check_cores(graph, "cpu-pivot", options, None)
        end = start + (perf_counter() - start) * float(os.environ["DRIFT"])
        while perf_counter() < end:
            pass
        return run.counts
    return count

twice, thrice = repeated(2), repeated(3)
"""
DRIFT = 1.4
GRAPHS = {
    "lfr": {"generator": "lfr", "n": 40000, "k": 40, "clustering": 0.3},
    "ba": {"generator": "barabasi_albert", "n": 60000, "m": 16},
    "rmat": {"generator": "rmat", "scale": 15},
}

Pair = tuple[Record, Record]


def run(folder: Path, copies: int, seeds: int, drift: float = 1) -> dict[str, list[Record]]:
    """The records of each dataset."""
    kernels = {
        f"{work}-{copy}": {"python": f"kernels.py:{work}"}
        for copy, work in product(range(copies), ("twice", "thrice"))
    }
    config = {
        "catalogue": {name: entry | {"seed": list(range(seeds))} for name, entry in GRAPHS.items()},
        "datasets": list(GRAPHS),
        "kernels": kernels,
        "variants": list(kernels),
        "orders": ["original"],
        "tasks": ["count"],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kernels.py").write_text(KERNELS)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "scancore", "run", "results/timings.csv"]
    subprocess.run(command, cwd=folder, env=os.environ | {"DRIFT": str(drift)}, check=True)
    own = [record for record in read_results(folder / "results") if record.variant in kernels]
    return grouped(own, lambda record: record.dataset)


def work(record: Record) -> int:
    return 2 if record.variant.startswith("twice") else 3


def tally(title: str, pairs: list[Pair], despite: str = "") -> None:
    ordered = [sorted(pair, key=work) for pair in pairs]
    gains = grouped(ordered, lambda pair: work(pair[0]) == work(pair[1]))
    same, real = ([speed_up(total(a), total(b), despite) for a, b in gains[kind]] for kind in (True, False))
    print(f"{title}:")
    print(f"  identical work got a verdict in {sum(g.verdict != UNDECIDED for g in same)} of {len(same)}")
    print(f"  1.5 times the work was found in {sum(g.verdict == FASTER for g in real)} of {len(real)}")
    print(f"  and its interval held 1.5 in {sum((g.low or 2) <= 1.5 <= (g.high or 0) for g in real)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5, help="graphs of each of the three kinds")
    arguments = parser.parse_args()
    folder, seeds = arguments.folder, arguments.seeds
    slow = run(folder / "study", 2, seeds, DRIFT)
    grown = run(folder / "study", 4, seeds)
    again = run(folder / "again", 1, seeds)
    quick = {name: [r for r in own if runs_of(r) != runs_of(slow[name][0])] for name, own in grown.items()}
    reported = matches(sections([record for own in grown.values() for record in own]))
    every = [pair for own in grown.values() for pair in combinations(own, 2)]
    for title, later in (("second", quick), ("third", again)):  # the machine adds a drift of its own
        ratios = (
            total(old).seconds / total(new).seconds
            for name in later
            for old, new in product(slow[name], later[name])
            if work(old) == work(new)
        )
        print(f"The first run was {geometric_mean(ratios):.2f} times as slow as the {title}.")
    tally(
        "Within one run", [pair for own in (*slow.values(), *quick.values()) for pair in combinations(own, 2)]
    )
    tally("Against the baseline, after the drift", [(match.record, match.against) for match in reported])
    tally("From different runs, after the drift", [(a, b) for a, b in every if runs_of(a) != runs_of(b)])
    for title, old in (("scancore compare", quick), ("scancore compare, across the drift", slow)):
        tally(title, [pair for name in again for pair in product(old[name], again[name])], DIFFERENT_RUNS)


if __name__ == "__main__":
    main()
