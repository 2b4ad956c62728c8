import os
import subprocess
import sys

import pytest

from tests.support.graphs import REPOSITORY


@pytest.mark.parametrize("rounds", [100, pytest.param(2700, marks=pytest.mark.slow)])
def test_damaged_files_cause_no_crash_hang_or_huge_allocation(tmp_path, rounds):
    """A failure leaves the file that caused it in tmp_path."""
    command = [sys.executable, "-m", "tests.formats.fuzz", tmp_path, str(rounds)]
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    done = subprocess.run(command, cwd=REPOSITORY, env=checked, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    refused = [int(line.split()[-1]) for line in done.stdout.splitlines()]
    assert len(refused) == 24 and all(refused)
