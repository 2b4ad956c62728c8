from scancore.pipeline.cells import (
    ANSWER,
    CELL,
    DOWNLOAD,
    EMULATED_CELL,
    EMULATED_ROUND,
    ROUND,
    SETTING_NAME,
    STORE,
)
from scancore.pipeline.config import DATASET_NAME
from scancore.pipeline.experiment import Experiment
from scancore.pipeline.fingerprints import of_modules
from scancore.pipeline.schedule import BEFORE_ROUNDS
from scancore.report import names

experiment = Experiment(workflow, config)
needs, schedule = experiment.needs, experiment.schedule

ENVIRONMENT = "../envs/shell.yaml"


wildcard_constraints:
    dataset=DATASET_NAME,
    order="original|rev_deg|random",
    gpus=r"\d+",
    balance="static|dynamic",
    threads=r"all|[1-9]\d*",
    ranks=r"[1-9]\d*",
    round=r"[1-9]\d*",
    setting=SETTING_NAME,


onstart:
    experiment.start()


onerror:
    experiment.fail()
