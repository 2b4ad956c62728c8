"""Every use of Snakemake's `workflow` object beyond `basedir`. The rest of it is private to Snakemake.

A Snakefile has no public way to learn its executor, its config files, --cores, --retries or the user's
resources, or to have a file made again for what is in it. pyproject.toml therefore caps Snakemake's version,
and tests/test_internals.py says when these parts move.
"""

import ast
import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from scancore.pipeline.config_files import Layer, read_arguments, read_file
from scancore.support.errors import InputError

_OF_A_JOB = {"wildcards", "input", "attempt", "threads"}  # what a resource's expression may use
_RETRIES = "SCANCORE_RETRIES"
_DEFAULT_JOB_RATE = (100, 1)  # jobs, seconds


class Snakemake:
    """Ask late, from a rule's functions: Snakemake chooses its executor after parsing."""

    def __init__(self, workflow: Any) -> None:
        self._workflow, self.home = workflow, Path(workflow.basedir)
        # Rules say `python3`, which must be the interpreter that has scancore, activated or not.
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def config_layers(self, given: Mapping[str, Any]) -> list[Layer]:
        """What `given` was merged from. Another workflow that uses this one as a module gives it whole."""
        if self._workflow.modifier.skip_configfile:
            return [Layer("config", given)]
        settings = self._workflow.config_settings
        shipped = [] if settings.replace_workflow_config else [self.home / "config.yaml"]
        return [*map(read_file, [*shipped, *settings.configfiles]), *read_arguments(settings.config_args)]

    def users_resources(self) -> dict[str, dict[str, str]]:
        """By rule, those of --set-resources, and under "" those of --default-resources. Profiles set both.

        An expression that differs from job to job is left out.
        """
        return {
            rule: {
                key: str(value)
                for key in resources
                if isinstance(value := _constant(resources[key]), str | int) and value != ""
            }
            for rule, resources in self._resources_by_rule().items()
        }

    def keep_names_as_text(self) -> None:
        """Before any rule is read. Snakemake would take the partition `all` for Python's function."""
        for resources in self._resources_by_rule().values():
            for key, resource in list(resources.items()):
                if str(resource.raw).isidentifier() and callable(_constant(resource)):
                    resources[key] = resource.raw

    def _resources_by_rule(self) -> dict[str, Any]:
        settings = self._workflow.resource_settings
        return {"": settings._parsed_default_resources, **settings._parsed_overwrite_resources}

    def leave_to_rule(self, rule: str, key: str) -> None:
        """Before the rule is read: it adds to the user's value, so --set-resources must not replace it."""
        by_rule = self._workflow.resource_settings._parsed_overwrite_resources
        by_rule[rule] = type(by_rule[rule])(
            {name: value for name, value in by_rule[rule].items() if name != key}
        )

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

    def may_be_for_slurm(self) -> bool:
        """A dry run is not told which executor it stands in for."""
        return self.on_slurm() or bool(self._workflow.dryrun and shutil.which("sinfo"))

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

    @property
    def plans_the_run(self) -> bool:
        """Not so in a submitted job, which reads the workflow again."""
        return bool(self._workflow.is_main_process)

    def redo(self, path: str, reason: str | None) -> None:
        """As --forcerun does, given a reason. Deleting the file instead would be wrong in a dry run."""
        forced = self._workflow.dag.forcefiles
        if reason and path not in forced and self.plans_the_run:
            print(f"scancore: {path} will be made again: {reason}", file=sys.stderr)
            forced.add(path)


def _constant(resource: Any) -> Any:
    from snakemake.exceptions import WorkflowError

    value = None if resource.is_evaluable() else resource.value
    if value is None and resource.raw is not None and not _names_in(resource.raw) & _OF_A_JOB:
        with suppress(WorkflowError):
            value = resource.cli_evaluator(
                resource.name, resource.raw, wildcards=None, input=None, attempt=None, async_run=None
            )
    return value


def _names_in(expression: str) -> set[str]:
    try:
        return {
            node.id for node in ast.walk(ast.parse(expression, mode="eval")) if isinstance(node, ast.Name)
        }
    except SyntaxError:  # Snakemake takes it as plain text
        return set()
