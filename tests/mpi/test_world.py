import sys
from pathlib import Path

import pytest

from scancore.mpi import world
from scancore.support.errors import UnavailableError
from tests.support.mpi import isolated, mpiexec

FAILURE = Path(__file__).with_name("programs") / "failure.py"


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("mistake", "scancore: rank 1 of 2: the cause"),
        pytest.param("memory", "rank 1 of 2: out of memory. the cause", marks=pytest.mark.slow),
        pytest.param("bug", "KeyError: 'the cause'", marks=pytest.mark.slow),
        ("killed", "Killed"),
    ],
)
def test_a_failure_on_one_rank_ends_all(kind, said):
    done = mpiexec(2, FAILURE, kind)
    assert done.returncode != 0
    assert said in done.stdout + done.stderr
    assert "went on" not in done.stdout
    assert ("Traceback" in done.stderr) == (kind == "bug")


def test_a_launcher_that_leaves_each_process_alone_is_noticed():
    done = isolated(sys.executable, FAILURE, "mistake", env={"SLURM_STEP_NUM_TASKS": "2"})
    assert "srun --mpi=pmi2" in done.stderr


def test_without_mpi4py_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mpi4py", None)
    with pytest.raises(UnavailableError, match=r"\.\[mpi\]"):
        world.start()
