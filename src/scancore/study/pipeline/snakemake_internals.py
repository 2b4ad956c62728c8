"""Every use of Snakemake and its Slurm plugin that their manuals do not promise.

Without each there would be a wrong result or a hang. Tests of the behaviour watch them.
"""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import IOFile
from snakemake.settings.types import RerunTrigger

from scancore.study.pipeline.config_files import Layer, read_arguments, read_file
from scancore.support.errors import InputError, UnavailableError

_DEFAULT_JOB_RATE = (100, 1)  # jobs, seconds
# The plugin takes such a job as ended, and Snakemake then judges it by its output, which is written
# atomically.
_GONE = "UNKNOWN"
_SUBMIT_PARAMS = ("run_uuid", "slurm_logfile", "comment_str", "account", "partition", "workdir")


def typed_config(workflow: Any, given: Mapping[str, Any]) -> list[Layer]:
    """The files and the --config behind `given`, in which the account 012345 has already become 5349.

    A workflow that uses this one as a module gives its own mapping.
    """
    settings = workflow.config_settings
    if given != settings.overwrite_config:
        return [Layer("config", given)]
    own = [Path("config.yaml")] if Path("config.yaml").is_file() else []
    return [*map(read_file, map(Path, settings.configfiles or own)), *read_arguments(settings.config_args)]


class Dag:
    """The jobs of this run, while Snakemake is working them out."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    @property
    def is_touching(self) -> bool:
        return bool(self._workflow.touch)

    def force(self, path: str) -> None:
        """As --forcerun would, but without making it a target."""
        self._workflow.dag.forcefiles.add(path)

    def is_forced(self, path: str, rule: str) -> bool:
        """In a module, a rule's name has a prefix."""
        dag = self._workflow.dag
        return path in dag.forcefiles or any(forced.name.endswith(rule) for forced in dag.forcerules)

    def notices(self, path: str, stamp: str) -> bool:
        """Whether its notes show that the file was made without this param, so that it will be made again."""
        params = self._workflow.persistence.params(IOFile(path))
        return (
            params is not None
            and repr(stamp) not in params
            and RerunTrigger.PARAMS in self._workflow.rerun_triggers
        )

    def forget(self, path: str) -> None:
        """As --cleanup-metadata would."""
        self._workflow.persistence.cleanup_metadata(IOFile(path))


def keep_scheduler_asleep(workflow: Any) -> None:
    """The default limit on jobs per second is never reached, and no option lifts it.

    Its timers pile up, one for each job, and wake the scheduler until it takes a core from the timed jobs.
    """
    limiter = getattr(workflow.scheduler, "job_rate_limiter", None)
    if limiter and (limiter.max_jobs, limiter.timespan) == _DEFAULT_JOB_RATE:
        workflow.scheduler.job_rate_limiter = None


def check_request(resources: Mapping[str, Any]) -> None:
    """By the Slurm plugin's own rules, which it applies only as it submits each job."""
    try:
        from snakemake_executor_plugin_slurm import submit_string, utils, validation
    except ImportError as error:
        raise UnavailableError(
            f"Slurm needs the slurm extra ({error}): pip install '.[slurm]' in a checkout"
        ) from None

    given = {key: value for key, value in resources.items() if value is not None}
    is_elsewhere = given.keys() & {"cluster", "clusters", "slurm_cluster"} or os.environ.get(
        "SBATCH_CLUSTERS"
    )
    if is_elsewhere or re.search(r"(^|\s)(-M|--clusters?\b)", str(given.get("slurm_extra"))):
        raise InputError(
            "jobs on another cluster cannot be followed; start the workflow on that cluster's login node"
        )
    job = SimpleNamespace(resources=_Resources(given), threads=1)
    try:
        validation.validate_slurm_extra(job)
        utils.set_gres_string(job)
        submit_string.get_submit_command(job, dict.fromkeys(_SUBMIT_PARAMS, ""))
    except WorkflowError as error:
        raise InputError(
            f"Snakemake's Slurm plugin would refuse the job: {' '.join(str(error).split())}"
        ) from None


def notice_jobs_that_left_the_queue() -> None:
    """The plugin waits without end for a job that squeue no longer lists, and has no setting for that.

    With a short MinJobAge it turns to sacct, and waits there too if the cluster keeps no accounts.
    """
    if (plugin := sys.modules.get("snakemake_executor_plugin_slurm")) is None:
        return
    # A site's filters, or a hidden partition, would make a running job seem to have ended.
    for name in [name for name in os.environ if name.startswith("SQUEUE_")]:
        del os.environ[name]
    os.environ["SQUEUE_ALL"] = "1"
    query, is_installed = plugin.query_job_status, plugin.is_query_tool_available
    seen: dict[str, str] = {}

    async def query_job_status(command: str, logger: Any) -> tuple[Any, Any]:
        states, seconds = await query(command, logger)
        if states is None or not command.startswith("squeue"):
            return states, seconds
        seen.update(dict.fromkeys(states, _GONE))  # or the plugin warns of the ones that went
        return _Queue(seen | states), seconds

    @cache
    def is_query_tool_available(tool: str) -> bool:
        return bool(is_installed(tool)) and (tool != "sacct" or _keeps_accounts())

    vars(plugin).update(query_job_status=query_job_status, is_query_tool_available=is_query_tool_available)


class _Resources(dict[str, Any]):
    __getattr__ = dict.get


class _Queue(dict[str, str]):
    """Job states by id. A submitted job is listed at once, so one that is missing has ended."""

    def __contains__(self, _: object) -> bool:
        return True

    def __missing__(self, _: str) -> str:
        return _GONE


def _keeps_accounts() -> bool:
    command = ["sacct", "--allocations", "--noheader", "--starttime", "now"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0
