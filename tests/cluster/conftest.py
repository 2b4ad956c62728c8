from pathlib import Path

import pytest


@pytest.fixture(scope="module", autouse=True)
def private_cluster():
    if not Path("/run/slurm-test").is_dir():
        pytest.fail("these tests submit and cancel jobs; run them inside tests/cluster/slurm.sh")
