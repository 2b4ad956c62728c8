"""Every use of Snakemake's `workflow` object beyond `basedir`. The rest of it is private to Snakemake.

A Snakefile has no public way to learn its executor, --cores or --retries, or to have a file made again for
what is in it. pyproject.toml therefore caps Snakemake's version, and tests/test_internals.py says when these
parts move.
"""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

from scancore.support.errors import InputError

_RETRIES = "SCANCORE_RETRIES"
_DEFAULT_JOB_RATE = (100, 1)  # jobs, seconds


class Snakemake:
    """Ask late, from a rule's functions: Snakemake chooses its executor after parsing."""

    def __init__(self, workflow: Any) -> None:
        self._workflow, self.home = workflow, Path(workflow.basedir)
        # Rules say `python3`, which must be the interpreter that has scancore, activated or not.
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def keep_scheduler_asleep(self) -> None:
        """The default limit on jobs per second is never reached, but its timers wake the scheduler.

        They pile up, one for each job, until the scheduler takes a whole core from the timed jobs.
        """
        settings = self._workflow.scheduling_settings
        limit = settings and settings.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == _DEFAULT_JOB_RATE and self.runs_here():
            settings.max_jobs_per_timespan = None

    def runs_here(self) -> bool:
        """Whether the jobs run on this machine, so that what it lacks they would lack."""
        return not (self._workflow.non_local_exec or self._workflow.remote_exec)

    def on_slurm(self) -> bool:
        """Whether jobs are submitted, or this is a submitted job."""
        return not self.runs_here() and bool(shutil.which("sinfo"))

    def prepare_submission(self) -> None:
        if " " in sys.executable:
            raise InputError(
                f"Snakemake does not quote {sys.executable} for Slurm; install under a path without spaces"
            )
        # Submitted jobs are told `--retries 0`, but they inherit the environment.
        os.environ[_RETRIES] = str(self._workflow.execution_settings.retries)

    @property
    def retries(self) -> int:
        """How often a failed Slurm job is submitted again."""
        return int(os.environ.get(_RETRIES, 0))

    @property
    def cores(self) -> int:
        """--cores, or 0 where there is none, as under --report."""
        return self._workflow.resource_settings.cores or 0

    def redo(self, path: str, reason: str | None) -> None:
        """As --forcerun does, given a reason. Deleting the file instead would be wrong in a dry run."""
        forced = self._workflow.dag.forcefiles
        if reason and path not in forced and self._workflow.is_main_process:
            print(f"scancore: {path} will be made again: {reason}", file=sys.stderr)
            forced.add(path)
