import json
import re
import sys
from pathlib import Path

import pytest

from scancore.formats.read import read
from scancore.graph import store
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from tests.support.cli import scancore
from tests.support.graphs import REPOSITORY, sample
from tests.support.mpi import OPEN_MPI, isolated, mpiexec

SCAN = Path(__file__).with_name("programs") / "scan.py"
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("ranks", "kernels"),
    [
        pytest.param(1, "cpu-pivot", marks=slow),
        (3, "cpu-pivot"),
        pytest.param(6, "cpu-pivot cpu-merge cpu-bitmap", marks=slow),
        pytest.param(2, "cuda-pivot cuda-4-8 cuda-hybrid-kernels", marks=slow),
    ],
)
def test_counts_cores_and_clusters_are_the_oracles(ranks, kernels):
    done = mpiexec(ranks, SCAN, *kernels.split(), timeout=400)
    assert done.stdout == "checked\n", done.stderr


def same_output(folder, ranks, arguments, flags="", files=("-o",)):
    """Run alone and over ranks, compare the files and the figures, and return the latter run."""
    alone, shared = ([part for flag in files for part in (flag, folder / f"{run}{flag}.tsv")] for run in "as")
    one = scancore(*arguments, *alone, "--json")
    command = ("-m", "scancore", *arguments, *shared, "--json", "--mpi", *flags.split())
    many = mpiexec(ranks, *command, env={"TMPDIR": str(folder)}, timeout=300)
    assert (one.returncode, many.returncode) == (0, 0), one.stderr + many.stderr
    assert [path.read_bytes() for path in shared[1::2]] == [path.read_bytes() for path in alone[1::2]]
    figures = json.loads(many.stdout)
    assert all(figures[k] == v for k, v in json.loads(one.stdout).items() if k not in ("seconds", "kernel"))
    assert figures["ranks"] == ranks
    assert not list(folder.glob("scancore-*"))
    return many


def test_count_writes_the_bytes_of_one_process(tmp_path):
    arguments = ("count", sample("snap/ca-GrQc.txt"), "--scores", "jaccard")
    done = same_output(tmp_path, 2, arguments, files=("-o", "--vertex-triangles"))
    assert done.stderr.count("dropped 12 loops") == 1
    assert "MPI's own (no topology was given)" in done.stdout


@slow
def test_auto_takes_the_cpu_on_every_rank_when_one_has_no_usable_gpu(tmp_path):
    code = """
import os
from scancore.cli.main import main
from scancore.cuda import discovery, launcher
from scancore.cuda.emulator import EmulatedDevice
from scancore.support.errors import UnavailableError

def open_devices(graph, options):
    if os.environ.get("OMPI_COMM_WORLD_RANK", os.environ.get("PMI_RANK")) == "1":
        raise UnavailableError("it is held")
    return [EmulatedDevice()]

discovery.cards, discovery._EDGES_WHILE_CUDA_STARTS = lambda: ["a card"], 0
launcher.open_devices = open_devices
main()
"""
    (tmp_path / "g.txt").write_text("1 2\n2 3\n1 3\n3 4\n")
    done = mpiexec(2, "-c", code, "count", tmp_path / "g.txt", "--mpi", "--json")
    assert done.stderr.count("Using the CPU: it is held") == 1, done.stderr
    assert (json.loads(done.stdout)["kernel"], json.loads(done.stdout)["triangles"]) == ("cpu-pivot", 1)


@slow
@pytest.mark.parametrize("command", ["count", "cluster"])
def test_a_reordered_store_over_our_own_collectives(tmp_path, command):
    store.save(reorder(read(sample("snap/email-Enron.txt.gz")), "random", 1), tmp_path / "g.csr")
    flags = "--tree 2x3 --alltoall optimal --allgather ring --threads 2"
    assert "alltoall by optimal" in same_output(tmp_path, 5, (command, tmp_path / "g.csr"), flags).stdout


@slow
@pytest.mark.parametrize("command", ["count", "cluster"])
def test_several_nodes_write_the_bytes_of_one_process(tmp_path, monkeypatch, command):
    monkeypatch.setenv("MPIR_CVAR_NOLOCAL", "1")
    graph = generate({"generator": "rmat", "scale": 18, "edge_factor": 18})
    store.save(graph, tmp_path / "g.csr")
    assert (tmp_path / "g.csr").stat().st_size > store.COPIED_BYTES  # so it is read in parts
    assert (
        same_output(tmp_path, 5, (command, tmp_path / "g.csr"), "--tree 2x3 --alltoall optimal").returncode
        == 0
    )


@slow
@pytest.mark.parametrize("text", ["", "ann bo\nbo cy\ncy ann\n"])
@pytest.mark.parametrize("command", ["count", "cluster --mu 2"])
def test_more_ranks_than_vertices(tmp_path, command, text):
    (tmp_path / "g.txt").write_text(text)
    assert same_output(tmp_path, 4, (*command.split(), tmp_path / "g.txt")).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("count absent.txt -o out", "absent.txt: No such file"),
        pytest.param("cluster g.txt --eps 2 -o out", "eps must be", marks=slow),
        pytest.param("cluster g.txt --kernel cpu-pruned -o out", "runs in one process", marks=slow),
        pytest.param("count g.txt --topology g.txt -o out", "g.txt, line 1", marks=slow),
        pytest.param("count g.txt -o /dev/full", "No space left", marks=slow),
    ],
)
def test_a_mistake_is_told_once(tmp_path, arguments, cause):
    (tmp_path / "g.txt").write_text("1 2\n")
    done = mpiexec(2, "-m", "scancore", *arguments.split(), "--mpi", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count(cause)) == (1, "", 1), done.stderr
    assert "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["g.txt"]


def test_network_options_need_mpi():
    assert "--uplinks needs --mpi" in scancore("count", "g.txt", "--uplinks", "2").stderr


@slow
@pytest.mark.skipif(bool(OPEN_MPI), reason="only MPICH can make each rank a node")
def test_eight_nodes_each_hold_a_small_part_of_what_one_does():
    options = ("--ranks", "--memory-nodes", 1, 8, "--generators", "rmat", "--edges", 16)
    done = isolated(sys.executable, REPOSITORY / "benchmarks/ranks.py", *options, timeout=400)
    assert done.returncode == 0, done.stderr
    with_one, with_eight = map(int, re.findall(r"(\d+) MiB each", done.stdout))
    assert with_eight < 0.35 * with_one
