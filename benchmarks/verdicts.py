"""How often the workflow's verdicts are right on this machine, at the default rounds and repeats.

    python benchmarks/verdicts.py FOLDER

Eight user kernels run cpu-pivot's count, four of them twice and four three times. So two kernels do either
identical work or work in a ratio of 1.5. A second run, of one kernel of each kind, tests `scancore compare`.
"""

import argparse
import subprocess
import sys
from itertools import combinations, product
from pathlib import Path

import yaml

from scancore.study.bench.record import Record
from scancore.study.report.sources import read_results
from scancore.study.report.statistics import FASTER, UNDECIDED, speed_up
from scancore.study.report.study import grouped, total

KERNELS = """
from scancore.scan.core_checking import check_cores

def repeated(times):
    def count(graph, options, rule):
        for _ in range(times):
            run = check_cores(graph, "cpu-pivot", options, None)
        return run.counts
    return count

twice, thrice = repeated(2), repeated(3)
"""
GRAPHS = {
    "lfr": {"generator": "lfr", "n": 40000, "k": 40, "clustering": 0.3},
    "ba": {"generator": "barabasi_albert", "n": 60000, "m": 16},
    "rmat": {"generator": "rmat", "scale": 15},
}

Pair = tuple[Record, Record]


def run(folder: Path, copies: int, seeds: int) -> dict[str, list[Record]]:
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
    subprocess.run([sys.executable, "-m", "scancore", "run", "results/timings.csv"], cwd=folder, check=True)
    own = [record for record in read_results(folder / "results") if record.variant in kernels]
    return grouped(own, lambda record: record.dataset)


def work(record: Record) -> int:
    return 2 if record.variant.startswith("twice") else 3


def tally(title: str, pairs: list[Pair]) -> None:
    ordered = [sorted(pair, key=work) for pair in pairs]
    gains = grouped(ordered, lambda pair: work(pair[0]) == work(pair[1]))
    same, real = ([speed_up(total(a), total(b)) for a, b in gains[kind]] for kind in (True, False))
    print(f"{title}:")
    print(f"  identical work got a verdict in {sum(g.verdict != UNDECIDED for g in same)} of {len(same)}")
    print(f"  1.5 times the work was found in {sum(g.verdict == FASTER for g in real)} of {len(real)}")
    print(f"  and its interval held 1.5 in {sum((g.low or 2) <= 1.5 <= (g.high or 0) for g in real)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5, help="graphs of each of the three kinds")
    arguments = parser.parse_args()
    first = run(arguments.folder / "first", 4, arguments.seeds)
    second = run(arguments.folder / "second", 1, arguments.seeds)
    tally("Within one run", [pair for own in first.values() for pair in combinations(own, 2)])
    tally("Between two runs", [pair for name in first for pair in product(first[name], second[name])])


if __name__ == "__main__":
    main()
