"""What the Snakefile sees: the checked config, each job's recipe and resources, and the hooks of a run."""

import json
import os
import re
import secrets
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient

from scancore.study.pipeline import config, config_files, snakemake_internals
from scancore.study.pipeline.cells import FAULTS
from scancore.study.pipeline.jobs import require_agreement
from scancore.study.pipeline.lock import claim_directory
from scancore.study.pipeline.recipes import Recipes
from scancore.study.pipeline.resources import Needs, Wildcards
from scancore.study.pipeline.schedule import Schedule
from scancore.study.pipeline.slurm import Site
from scancore.study.pipeline.stale_outputs import AFTER_FAILURE, FOLLOWS, Recipe
from scancore.support.addresses import without_secrets
from scancore.support.errors import InputError, ScancoreError

CLUSTER = "SCANCORE_CLUSTER"  # in the environment, where a profile for Slurm puts it
_RUN = "SCANCORE_RUN"  # in the environment of a run's jobs: rounds of one run took turns with each other
_NOW = Path(".snakemake/scancore-out-of-date")  # newer than every output
_SCHEMA = "workflow/schemas/config.schema.yaml"

RecipeOf = Callable[[Wildcards], Recipe]


class Experiment:
    def __init__(self, workflow: Any, given: Mapping[str, Any], home: Path) -> None:
        """`given` is Snakemake's `config`, and `home` is the Snakefile's folder."""
        # Rules say `python3`, which must be the interpreter that has scancore, activated or not.
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self._is_planning = is_planning = _RUN not in os.environ  # a submitted job reads the workflow again
        self._workflow, self._run = workflow, os.environ.get(_RUN) or secrets.token_hex(4)
        self._layers: list[config_files.Layer] = []
        with self._one_line_errors():
            self._layers += [config_files.read_file(home / "config.yaml")]
            self._layers += snakemake_internals.typed_config(workflow, given)
            self.config = config.load_layers(self._layers, home / _SCHEMA)
            self._site = _site(self.config.slurm, is_planning)
            if is_planning:
                _NOW.mkdir(parents=True, exist_ok=True)
                _NOW.touch()
        self.needs = Needs(self.config, self._site)
        # Or the Snakemake inside a submitted job would try again itself, with no more memory.
        self.retries = self.needs.retries if is_planning else 0
        self.schedule = Schedule(self.config, self._site, _cores(workflow))
        self.recipes = Recipes(self.config, self.schedule, home)
        os.environ.update(self.recipes.secret_addresses())
        self._said: set[tuple[str, str]] = set()

    def names(self, *sources: str) -> str:
        """A wildcard constraint for the datasets that come from one of `sources`."""
        catalogue = self.config.catalogue
        return "|".join(re.escape(name) for name in catalogue if catalogue[name].keys() & set(sources))

    def variants(self, gpu: bool) -> str:
        """A wildcard constraint for the variants that do, or do not, run on a GPU."""
        return "|".join(re.escape(name) for name, kernel in self.config.kernels.items() if kernel.gpu == gpu)

    def if_stale(self, recipe_of: RecipeOf) -> Callable[[Wildcards], str]:
        """An input that is newer than any output. Snakemake is told to heed its date only for a stale one."""

        def now(wildcards: Wildcards) -> str:
            with self._one_line_errors():
                recipe = recipe_of(wildcards)
                if (reason := recipe.why_stale()) and self._is_planning and Path(recipe.output).exists():
                    self._announce(recipe, reason)
            return str(_NOW) if reason else ancient(str(_NOW))

        return now

    def job(self, recipe_of: RecipeOf) -> Callable[..., str]:
        """The param that tells a job what to do. It takes `resources`, so Snakemake does not track it."""

        def as_json(wildcards: Wildcards, input: Any, resources: Any) -> str:
            recipe = recipe_of(wildcards)
            arguments = recipe.entry | recipe.extra
            if recipe.function in ("answer", "measure"):
                with self._one_line_errors():
                    arguments["limits"] = asdict(self.needs.limits(wildcards, resources, self._run))
            inputs = [str(path) for path in input if path != str(_NOW)]
            made = {"path": str(recipe.path), "digests": recipe.digests()}
            return json.dumps({"function": recipe.function, "arguments": arguments, "inputs": inputs, **made})

        return as_json

    def rounds(self, _: Wildcards) -> list[str]:
        """The files that the records are merged from."""
        return self._rounds

    def start(self) -> None:
        """Once for each run, before its first job."""
        with self._one_line_errors():
            if self._site:
                self._site.require_cluster()
            else:
                snakemake_internals.keep_scheduler_asleep(self._workflow)
            claim_directory()
            AFTER_FAILURE.unlink(missing_ok=True)
        os.environ[_RUN] = self._run

    def finish(self, failed: bool) -> None:
        os.environ.pop(_RUN, None)
        if failed:
            with suppress(OSError):  # a full disk may be why
                AFTER_FAILURE.touch()
        elif Path(FAULTS).exists() and Path(FAULTS).stat().st_mtime >= _NOW.stat().st_mtime:
            with self._one_line_errors():  # a target such as `tables` does not lead to the rule `agreement`
                require_agreement()

    def _announce(self, recipe: Recipe, reason: str) -> None:
        if Path(recipe.output).stat().st_mtime > _NOW.stat().st_mtime:
            raise InputError(
                f"{recipe.output} is out of date, but is dated in the future; touch all the results"
            )
        if reason != FOLLOWS and (recipe.function, reason) not in self._said:
            self._said.add((recipe.function, reason))
            _say(f"{recipe.output} is out of date: {reason}")

    @cached_property
    def _rounds(self) -> list[str]:
        for sentence in self.schedule.left_out():
            _say(sentence)
        return [path for entry in self.schedule.entries for path in entry["rounds"]]

    @contextmanager
    def _one_line_errors(self) -> Iterator[None]:
        """End with the message alone. Snakemake would wrap it in a traceback."""
        try:
            with config.naming_the_source(self._layers):
                yield
        except (ScancoreError, OSError) as error:
            _say(str(error))
            sys.exit(1)


def _site(settings: dict[str, Any], is_planning: bool) -> Site | None:
    if not (kind := os.environ.get(CLUSTER)):
        return None
    if kind != "slurm":
        raise InputError(f"{CLUSTER} is {kind!r}, and the only kind of cluster is slurm")
    site = Site.ask(settings)
    if not site.nodes and is_planning:
        _say(f"{site.silence}. This plan is not cut to fit any cluster, and can only be a dry run")
    elif not site.nodes:
        site.require_cluster()
    snakemake_internals.notice_jobs_that_left_the_queue()
    return site


def _cores(workflow: Any) -> int:
    try:
        return int(workflow.cores)
    except WorkflowError:  # there is no --cores, as under --report
        return sys.maxsize


def _say(sentence: str) -> None:
    print(f"scancore: {without_secrets(sentence)}", file=sys.stderr)
