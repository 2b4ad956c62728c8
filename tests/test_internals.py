"""The private parts of other libraries that scancore relies on. A failure here names what has moved."""

import inspect
import subprocess
import sys
import tomllib
from importlib.metadata import version
from itertools import chain
from pkgutil import resolve_name

import pytest
import snakemake.api  # noqa: F401  its other modules import only after this one
from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.graphs import REPOSITORY

NUMBA = "support/numba_internals.py"
NUMBA_CUDA = "cuda/numba_cuda_internals.py"
SNAKEMAKE = "pipeline/snakemake_internals.py"
SLURM_PLUGIN = "pipeline/slurm_plugin_internals.py"
# An owner, and words that its source must hold. Some are attributes that only an instance has.
PARTS = {
    NUMBA: {
        "numba.core.caching:Cache": [
            "def _index_key",
            "def _load_overload",
            "def flush",
            "self._cache_file =",
        ],
        "numba.core.caching:IndexDataCacheFile": [
            "cache_path, filename_base, source_stamp",
            "self._index_path =",
        ],
        "numba.core.dispatcher:Dispatcher": ["self._cache.load_overload"],
        "numba.core.imputils": ["def impl_ret_borrowed"],
        "numba.core.options:DefaultOptions": ["_nrt"],
        "numba.core.runtime.nrt": ["def initialize"],
    },
    NUMBA_CUDA: {
        "numba.cuda.dispatcher:CUDADispatcher": ["self._cache.load_overload", "self._specialized"],
        "numba.cuda.dispatcher:_Kernel": ["def bind"],
    },
    SNAKEMAKE: {
        "snakemake.workflow:Workflow": [
            *("def dag", "def non_local_exec", "def remote_exec", "def is_main_process"),
            *("execution_settings:", "resource_settings:", "scheduling_settings:", "config_settings:"),
            *("def dryrun", "self.modifier.skip_configfile", "_parsed_overwrite_resources.get(name"),
        ],
        "snakemake.dag:DAG": ["self.forcefiles = set()", "not self.forcefiles.isdisjoint"],
        "snakemake.settings.types:SchedulingSettings": ["max_jobs_per_timespan:"],
        "snakemake.settings.types:ConfigSettings": [
            "configfiles:",
            "config_args:",
            "replace_workflow_config:",
        ],
        "snakemake.settings.types:ResourceSettings": [
            "@cached_property\n    def _parsed_overwrite_resources",
            "def _parsed_default_resources",
        ],
        "snakemake.resources:Resource": ["def cli_evaluator", "def is_evaluable", "self.raw ="],
    },
    SLURM_PLUGIN: {
        "snakemake_executor_plugin_slurm:Executor.check_active_jobs": [
            *("await query_job_status(", 'is_query_tool_available("sacct")'),
            *("if candidate in status_of_jobs", 'status == "UNKNOWN"'),
        ],
    },
}


@pytest.mark.parametrize(("user", "owner"), [(user, owner) for user in PARTS for owner in PARTS[user]])
def test_a_private_part_is_still_there(user, owner):
    source = inspect.getsource(resolve_name(owner))
    missing = [words for words in PARTS[user][owner] if words not in source]
    assert not missing, f"{owner} no longer has {missing}; adapt {user} before raising the version ceiling"


@pytest.mark.parametrize("library", ["numba", "numba-cuda", "snakemake", "snakemake-executor-plugin-slurm"])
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
from scancore.cuda.baseline import intersect_by_thread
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
