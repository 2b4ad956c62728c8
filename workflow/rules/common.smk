from scancore.pipeline.cells import CELL, DOWNLOAD, EMULATED_RECORD, RECORD, STORE
from scancore.pipeline.config import DATASET_NAME
from scancore.pipeline.experiment import Experiment
from scancore.report import names

experiment = Experiment(workflow, config)
needs = experiment.needs

ENVIRONMENT = "../envs/shell.yaml"


wildcard_constraints:
    dataset=DATASET_NAME,
    order="original|rev_deg|random",
    gpus=r"\d+",
    balance="static|dynamic",
    threads=r"all|[1-9]\d*",
    ranks=r"[1-9]\d*",


onstart:
    experiment.start()
