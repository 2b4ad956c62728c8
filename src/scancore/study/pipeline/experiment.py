"""What the Snakefile sees: the checked config, the plan, the inspected inputs, and the hooks of a run."""

import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from scancore.study.pipeline import config, config_files, interleaving, snakemake_internals, wanted_files
from scancore.study.pipeline.cells import DATASET_TABLE, LISTING, STORE
from scancore.study.pipeline.inspection import Inspection
from scancore.study.pipeline.lock import RUN, claim_directory
from scancore.study.pipeline.merging import UNFINISHED_PLAN, Study, read_if_whole
from scancore.study.pipeline.plan import make_plan
from scancore.study.pipeline.resources import Needs
from scancore.study.pipeline.schedule import Schedule
from scancore.study.pipeline.slurm import Site
from scancore.study.pipeline.stamps import stamp_of
from scancore.study.report.agreement import require_agreement
from scancore.support.caching import cached_property
from scancore.support.errors import InputError, ScancoreError
from scancore.support.files import write_text
from scancore.support.progress import say

CLUSTER = "SCANCORE_CLUSTER"  # in the environment, where a profile for Slurm puts it
_UNFINISHED = Path("results", UNFINISHED_PLAN)


class Experiment:
    def __init__(self, workflow: Any, given: Mapping[str, Any]) -> None:
        """`given` is Snakemake's `config`."""
        # Rules say `scancore`, which must be that of this interpreter, activated or not.
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self._is_planning = RUN not in os.environ  # a submitted job reads the workflow again
        self.run = os.environ.get(RUN) or f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"
        self._workflow, self._dag = workflow, snakemake_internals.Dag(workflow)
        self._layers: list[config_files.Layer] = []
        with self.one_line_errors():
            shipped = config_files.read_file(config_files.workflow_home() / "config.yaml")
            self._layers += [shipped, *snakemake_internals.typed_config(workflow, given)]
            self.config = config.load(config_files.merged(self._layers))
            self._site = _site(self.config.slurm, self._is_planning)
        self.needs = Needs(self.config, self._site)
        # Or the Snakemake inside a submitted job would try again itself, with no more memory.
        self.retries = self.needs.retries if self._is_planning else 0
        self.schedule = Schedule(self.config, self._site, _cores(workflow))
        self._inspection = Inspection(self._dag)
        self._measured: set[str] = set()  # the datasets whose rounds this run has asked for
        self._is_reporting = False

    def graphs(self, datasets: list[str], orders: Iterable[str] = ("original",)) -> list[str]:
        """The stores of these datasets, as inputs."""
        self._keep_older_downloads(datasets)
        self._inspect(wanted_files.for_graphs(self.schedule, datasets, orders))
        return [STORE.format(dataset=dataset, order=order) for dataset in datasets for order in orders]

    def rounds(self, dataset: str) -> list[str]:
        """The files that a dataset's records are merged from, as inputs."""
        self._prepare_to_measure([dataset])
        planned = self._plan["cells"][dataset]
        rounds = [path for one in planned for path in one.rounds]
        table = DATASET_TABLE.format(dataset=dataset)
        if self._inspection.stands(table):
            lost = [one.path for one in planned if not read_if_whole(one.path)]
            lost += [path for path in rounds if not Path(path).exists()]
            if lost:
                self._inspection.make_again(table, "a round or a record is missing or damaged", lost[0])
        return rounds

    def dataset_tables(self) -> list[str]:
        """What the report is made from, as inputs."""
        self._is_reporting = True
        self._prepare_to_measure(self.config.datasets)
        if _UNFINISHED.exists():  # the tables may be those of a run that failed
            self._dag.force(LISTING)
        return [DATASET_TABLE.format(dataset=dataset) for dataset in self.config.datasets]

    @cached_property
    def plan_file(self) -> str:
        return as_input(self._plan)

    def start(self) -> None:
        """Once for each run, before its first job."""
        with self.one_line_errors():
            if self._site:
                self._site.require_cluster()
            else:
                snakemake_internals.keep_scheduler_asleep(self._workflow)
            claim_directory()
            wanted_files.AFTER_FAILURE.unlink(missing_ok=True)
            if self._measured:
                if _UNFINISHED.exists():  # this run may replace the rounds of one that was killed
                    Study(_UNFINISHED).keep_what_is_done()
                write_text(_UNFINISHED, json.dumps(self._plan | {"run": self.run}))
        os.environ[RUN] = self.run

    def succeed(self) -> None:
        os.environ.pop(RUN, None)
        if self._is_reporting:
            _UNFINISHED.unlink(missing_ok=True)
        elif self._measured:  # one dataset's own table does not lead to the rule that checks
            with self.one_line_errors():
                study = Study(Path(self.plan_file))
                require_agreement(
                    [r for name in self._measured for r in study.records(name, so_far=True).values()]
                )

    def fail(self) -> None:
        """Leave the tables of what has finished."""
        os.environ.pop(RUN, None)
        with suppress(ScancoreError, OSError):  # a full disk may be why
            wanted_files.AFTER_FAILURE.touch()
            if self._measured and Study(_UNFINISHED).keep_what_is_done():
                subprocess.run(["scancore", "report", "results", "-o", "results"], check=False)

    @contextmanager
    def one_line_errors(self) -> Iterator[None]:
        """End with the message alone. Snakemake would wrap it in a traceback."""
        try:
            with config_files.naming_the_source(self._layers):
                yield
        except (ScancoreError, OSError) as error:
            say(str(error))
            sys.exit(1)

    @cached_property
    def _plan(self) -> dict[str, Any]:
        for sentence in self.schedule.left_out():
            say(sentence)
        return make_plan(self.schedule)

    def _prepare_to_measure(self, datasets: list[str]) -> None:
        new = [dataset for dataset in datasets if dataset not in self._measured]
        self._measured.update(new)
        self._keep_older_downloads(new)
        self._inspect(wanted_files.for_measuring(self.schedule, new))
        for dataset in new if self.schedule.together != "none" else ():
            interleaving.arrange(self.schedule, self._inspection, dataset)

    def _inspect(self, files: Iterable[Any]) -> None:
        if self._is_planning:
            with self.one_line_errors():
                self._inspection.look_at(files)

    def _keep_older_downloads(self, datasets: list[str]) -> None:
        """Release 0.2 left a recipe for each. Its notes are of another rule, and would fetch it again."""
        for path in (path for dataset in datasets for path in self.config.downloads(dataset)):
            if (recipe := Path(f"results/recipes/{path.removeprefix('results/')}.recipe")).exists():
                self._dag.forget(path)
                recipe.unlink()


def as_input(content: Any) -> str:
    """A JSON file that is named after its content, for what is too long for a command line."""
    text = json.dumps(content)  # the order of its keys may matter
    path = Path(f".snakemake/scancore/{stamp_of(text)}.json")
    if not path.exists():
        write_text(path, text)
    return str(path)


def _site(settings: dict[str, Any], is_planning: bool) -> Site | None:
    if not (kind := os.environ.get(CLUSTER)):
        return None
    if kind != "slurm":
        raise InputError(f"{CLUSTER} is {kind!r}, and the only kind of cluster is slurm")
    site = Site.ask(settings)
    if not site.nodes and is_planning:
        say(f"{site.silence}. This plan is not cut to fit any cluster, and can only be a dry run")
    elif not site.nodes:
        site.require_cluster()
    snakemake_internals.notice_jobs_that_left_the_queue()
    return site


def _cores(workflow: Any) -> int:
    try:
        return int(workflow.cores)
    except WorkflowError:  # there is no --cores, as under --report
        return sys.maxsize
