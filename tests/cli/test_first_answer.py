"""A first call says that it is compiling, and `make` spares the README's commands that wait."""

import os
import subprocess
import sys

import pytest

from tests.support.graphs import REPOSITORY


def test_a_first_call_says_in_one_line_that_it_is_compiling(tmp_path):
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", "import scancore; scancore.coreness([(1, 2)])"]
    said = [subprocess.run(command, env=fresh, capture_output=True, text=True).stderr for _ in range(2)]
    assert said == ["scancore: compiling for this machine; later runs skip this\n", ""]


@pytest.mark.slow
def test_after_make_the_readmes_commands_compile_nothing():
    def make():
        command = ["make", "--silent", "--old-file=environment", "compiled"]
        return subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=True)

    make()
    assert "compiling" not in make().stderr
