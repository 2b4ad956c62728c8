import json
import subprocess
import sys

import pytest

from tests.support.cli import scancore
from tests.support.graphs import REPOSITORY, sample

SCRIPT = """
salloc -Q -p all -w 'n[1-3]' -N 3 "$0" -m scancore network reorder --pattern ring &&
srun -Q --mpi=pmi2 -p all -w 'n[1-3]' -N 3 -n 4 "$0" -m scancore cluster "$1" --mpi --json -o shared.tsv
"""


@pytest.mark.cluster
def test_an_uneven_allocation_is_found_and_gives_the_same_file(tmp_path):
    graph = sample("snap/ca-GrQc.txt")
    scancore("cluster", graph, "--kernel", "cpu-pivot", "-o", tmp_path / "alone.tsv")
    command = [REPOSITORY / "tests/cluster/slurm.sh", "sh", "-c", SCRIPT, sys.executable, graph]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    assert "ring on 1-2x2" in done.stdout
    assert "the load model predicts" in json.loads(done.stdout.splitlines()[-1])["exchange"]
    assert (tmp_path / "shared.tsv").read_bytes() == (tmp_path / "alone.tsv").read_bytes()
