"""A working directory in which tests run the workflow as a user does."""

import csv
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import combinations

import numpy as np
import psutil
import yaml

from scancore.study.bench.record import Record
from scancore.study.pipeline import config, config_files
from scancore.study.pipeline.kernels import variants_of
from tests.support import forked, oracle
from tests.support.graphs import REPOSITORY

SCHEMA = REPOSITORY / "workflow/schemas/config.schema.yaml"
SMALL = {
    "catalogue": {"mine": {"path": "g.txt"}},
    "datasets": ["mine"],
    "variants": ["cpu-pivot"],
    "rounds": 1,
    "repeats": 1,
}
RUN = [sys.executable, "-m", "scancore", "run"]
TABLE = "results/timings.csv"


def load_config(**changes):
    """The shipped config with `changes`."""
    layers = [config_files.read_file(REPOSITORY / "config.yaml"), config_files.Layer("changes", changes)]
    return config.load(config_files.merged(layers))


def variant_of(name, entry):
    (variant,) = variants_of(name, entry)
    return variant


def some_edges(seed=0, size=200):
    """Cliques in noise, so that there are cores and others."""
    random = np.random.default_rng(seed)
    cliques = [combinations(random.choice(size, 8, replace=False).tolist(), 2) for _ in range(size // 20)]
    return [*map(tuple, random.integers(0, size, (2 * size, 2)).tolist()), *(e for c in cliques for e in c)]


def edge_list(edges):
    return "".join(f"{u} {v}\n" for u, v in edges)


def figures(edges, eps="0.2", mu=5):
    """The oracle's (edges, triangles, cores), as timings.csv writes them."""
    around = oracle.adjacency(edges)
    common = oracle.common(around)
    return str(len(common) // 2), str(sum(common.values()) // 6), str(len(oracle.cores(around, eps, mu)))


class Workspace:
    def __init__(self, parent, **settings):
        self.path = parent / "my work"
        self.path.mkdir()
        self.edges = some_edges()
        (self.path / "g.txt").write_text(edge_list(self.edges))
        self.configure(**settings)

    def configure(self, **settings):
        (self.path / "config.yaml").write_text(yaml.safe_dump(SMALL | settings))

    def attempt(self, *arguments):
        return forked.scancore("run", *arguments, cwd=self.path)

    def run(self, *arguments):
        """Run to success, and return the files that were made, or in a dry run would be."""
        status, said = self.attempt("--verbose", *arguments)
        assert status == 0, said
        return outputs(said)

    def plain_snakemake(self, *arguments):
        """What a successful run without `scancore run` says."""
        files = ["--snakefile", REPOSITORY / "Snakefile"]
        command = [sys.executable, "-m", "snakemake", *files, *arguments]
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    def rows(self, name=TABLE):
        with (self.path / name).open() as table:
            return list(csv.DictReader(table))

    def answers(self):
        return {
            (row["edges"], row["triangles"], row["cores"]) for row in self.rows() if row["status"] == "ok"
        }

    def files(self, pattern):
        return sorted((self.path / "results").glob(pattern))

    def records(self):
        return [Record.read(path) for path in self.files("records/**/*.json")]

    @contextmanager
    def running(self, *arguments, said=subprocess.DEVNULL):
        """A run in the background, killed with all its jobs at the end of the block."""
        quiet = {"stdout": subprocess.DEVNULL, "stderr": said}
        with psutil.Popen([*RUN, *arguments], cwd=self.path, start_new_session=True, **quiet) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def outputs(said):
    return {path for line in re.findall(r"^ +output: (.*)", said, re.MULTILINE) for path in line.split(", ")}


def wait_until(condition, run=None):
    """The first true value of condition(), which must come while `run` is running."""
    deadline = time.monotonic() + 600
    while not (value := condition()):
        assert run is None or run.poll() is None, "the run ended first"
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return value


def wait_for_process(run, *words):
    """The first descendant of `run` whose arguments include all of `words`."""

    def find():
        for child in run.children(recursive=True):
            with suppress(psutil.Error):
                if set(words) <= set(child.cmdline()):
                    return child

    return wait_until(find, run)


def script(path, body):
    """An executable Python script, to stand where a user's program would."""
    path.write_text(f"#!/usr/bin/env python3\n{body}")
    path.chmod(0o755)
    return str(path)


# Speaks ppSCAN's protocol, with the oracle's answer; `before` and `after` make it misbehave.
_PRETEND_PPSCAN = """
import os, sys, time
from array import array
from pathlib import Path
sys.path.insert(0, {repository!r})
from tests.support import oracle
{before}
folder, eps, mu = Path(sys.argv[1]), *sys.argv[2:4]
degrees = array("i", (folder / "b_degree.bin").read_bytes())[3:]
rows = [u for u, degree in enumerate(degrees) for _ in range(degree)]
edges = zip(rows, array("i", (folder / "b_adj.bin").read_bytes()))
cores = sorted(oracle.cores(oracle.adjacency(edges), eps, int(mu)))
{after}
lines = ["c/n vertex_id cluster_id", *(f"c {{core}} 0" for core in cores), "n 0 0", ""]
(folder / f"result-{{eps}}-{{mu}}.txt").write_text("\\n".join(lines))
print("1st: prune execution time:1 ms")
print("2nd: check core first-phase bsp time:20 ms")
print("2nd: check core second-phase bsp time:300 ms")
print("Total time without IO:4000 ms")
"""


def pretend_ppscan(folder, before="", after=""):
    return script(
        folder / "pp scan", _PRETEND_PPSCAN.format(repository=str(REPOSITORY), before=before, after=after)
    )


def round_command(output, graph, cores, cell, **limits):
    """A process that measures one round of a shipped variant, as a job of the workflow does."""
    options = cell._asdict() | limits | {"cores": cores, "repeats": 1, "output": output}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return [sys.executable, "-m", "scancore", "step", "measure", str(graph), *flags]


def announcing(workspace, name, seconds, **keys):
    """A right program that notes each run, and prints a fixed time, multiplied by the file `drift` if any."""
    body = f"""import os
print({name!r}, file=open("turns", "a"))
drift = float(open("drift").read()) if os.path.exists("drift") else 1
print("Time:", {seconds} * drift, "Triangles: {figures(workspace.edges)[1]}")"""
    script(workspace.path / name, body)
    patterns = {"seconds": r"Time: ([\d.]+)", "triangles": r"Triangles: (\d+)"}
    keys = {"tasks": ["count", "core-checking"]} | keys
    return {
        key: value
        for key, value in ({"command": [f"./{name}", "{graph}"]} | patterns | keys).items()
        if value
    }


def measured(paths):
    """The variants whose rounds are among `paths`."""
    return {path.split("/")[-2].split(".")[0] for path in paths if path.endswith(".round")}
