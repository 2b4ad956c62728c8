from scancore.study import report as report_names
from scancore.study.pipeline.cells import (
    ANSWER,
    CELL,
    CLUSTERS,
    DOWNLOAD,
    EMULATED_CELL,
    EMULATED_ROUND,
    EXCHANGE_NAME,
    FAULTS,
    LABELLED,
    PLANTED,
    ROUND,
    SETTING_NAME,
    STORE,
    SWEEP,
)
from scancore.study.pipeline.config import DATASET_NAME
from scancore.study.bench.kernel_files import BUILD
from scancore.study.pipeline.resources import EVERY_CORE
from scancore.study.pipeline.schedule import BEFORE_ROUNDS

needs, recipes, schedule = experiment.needs, experiment.recipes, experiment.schedule
# A rule's recipe tells its job what to do, and decides when its outputs are made again.
job, if_stale = experiment.job, experiment.if_stale

RUN_JOB = "printf %s {params.job:q} | python3 -Pm scancore.study.pipeline {log:q} {threads} {output:q}"
ENVIRONMENT = "../envs/shell.yaml"
ORIGINAL = STORE.replace("{order}", "original")


wildcard_constraints:
    dataset=DATASET_NAME,
    order="original|rev_deg|random",
    gpus=r"\d+",
    balance="static|dynamic",
    threads=r"all|[1-9]\d*",
    ranks=r"[1-9]\d*",
    exchange=EXCHANGE_NAME,
    round=r"[1-9]\d*",
    setting=SETTING_NAME,
