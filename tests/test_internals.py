"""Where scancore relies on the private parts of other libraries, tested by what they do."""

import subprocess
import sys
import tomllib
from importlib.metadata import version
from itertools import chain

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.graphs import REPOSITORY


@pytest.mark.parametrize("library", ["numba", "numba-cuda", "snakemake-executor-plugin-slurm"])
def test_the_ceiling_admits_no_later_minor_version_than_the_tested_one(library):
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    required = map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values()))
    (allowed,) = {each.specifier for each in required if each.name == library}
    tested = Version(version(library))
    assert tested in allowed
    assert f"{tested.major}.{tested.minor + 1}" not in allowed


def test_kernels_compile_on_a_numpy_without_row_stack_which_stays_as_it_was():
    code = """
import numpy as np
if vars(np).pop("row_stack", None):
    np.__all__.remove("row_stack")
from scancore.cuda.published.baseline import intersect_by_thread
from tests.support.ptx.compiling import to_ptx
print(".entry" in to_ptx(intersect_by_thread), hasattr(np, "row_stack"))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY, text=True) == "True False\n"


def test_a_cache_that_names_a_type_which_has_moved_is_compiled_again(tmp_path):
    source = """
from scancore.support.jit import jit
from {0} import Pair
@jit
def first(pair):
    return pair.value
print(first(Pair(7)))
"""
    for name in ("before", "after_moving"):
        home = tmp_path / f"{name}.py"
        home.write_text("from collections import namedtuple\nPair = namedtuple('Pair', 'value')")
        (tmp_path / "user.py").write_text(source.format(name))
        assert subprocess.check_output([sys.executable, "-c", "import user"], cwd=tmp_path) == b"7\n"
        home.unlink()


ANSWER = """
from scancore.support.jit import jit
@jit
def answer():
    return 1
"""


def said(folder, code="import kernel; print(kernel.answer(), len(kernel.answer.stats.cache_hits))"):
    """The answer, and whether it came from the cache."""
    return subprocess.check_output([sys.executable, "-Bc", code], cwd=folder, text=True).strip()


@pytest.mark.parametrize("damage", ["emptied", "cut", "zeroed"])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_made_again(tmp_path, suffix, damage):
    (tmp_path / "kernel.py").write_text(ANSWER)
    assert said(tmp_path) == "1 0"
    (file,) = tmp_path.rglob(f"*.{suffix}")
    content = file.read_bytes()
    half = len(content) // 2
    damaged = {
        "emptied": b"",
        "cut": content[:half],
        "zeroed": content[:half] + bytes(64) + content[half + 64 :],
    }
    file.write_bytes(damaged[damage])
    assert [said(tmp_path), said(tmp_path)] == ["1 0", "1 1"]


def test_code_that_was_imported_before_an_edit_is_not_cached_as_the_new_code(tmp_path):
    (tmp_path / "kernel.py").write_text(ANSWER)
    edit = f"import pathlib; pathlib.Path('kernel.py').write_text({ANSWER.replace('1', '22')!r})"
    assert said(tmp_path, f"import kernel; {edit}; print(kernel.answer())") == "1"
    assert [said(tmp_path), said(tmp_path)] == ["22 0", "22 1"]
