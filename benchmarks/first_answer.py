"""The CPU time of each command with an empty compile cache, over that of `import numba`.

python benchmarks/first_answer.py [GRAPH ...]

Without a graph it takes generated ones of about 20, 1,000 and 10,000 edges. Each figure is one run.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import networkx as nx

COMMANDS = ("count", "cluster", "sweep", "truss", "coreness", "similar --top 3", "communities")


def cpu_seconds(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        before, fresh = resource.getrusage(resource.RUSAGE_CHILDREN), os.environ | {"NUMBA_CACHE_DIR": folder}
        subprocess.run([sys.executable, *arguments], cwd=folder, env=fresh, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(name).absolute() for name in sys.argv[1:]]
        for vertices in () if paths else (9, 205, 2005):
            graph = nx.powerlaw_cluster_graph(vertices, 5, 0.5, seed=1)
            paths.append(Path(folder, f"{len(graph.edges):,} edges"))
            nx.write_edgelist(graph, paths[-1], data=False)
        print(f"| Graph | {' | '.join(COMMANDS)} |\n|---|{'--:|' * len(COMMANDS)}")
        for path in paths:
            turns = [
                (
                    cpu_seconds("-m", "scancore", *line.split(), path, "-o", "o.tsv"),
                    cpu_seconds("-c", "import numba"),
                )
                for line in COMMANDS
            ]
            unit = median(seconds for _, seconds in turns)
            print(f"| {path.name} | {' | '.join(f'{ours / unit:.1f}' for ours, _ in turns)} |", flush=True)
        print(f"`import numba` took {unit:.2f} s.")


if __name__ == "__main__":
    main()
