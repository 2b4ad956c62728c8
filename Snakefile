# All-edge common-neighbour counting and SCAN core checking, from graph files to a report.
#
#     download -> convert --+
#                 generate -+-> reorder, answer, build -> measure, in rounds -> dataset -> timings -> tables, plots, page
#
# Other targets: results/datasets/NAME.csv, prepare, bundle, clusters, sweeps, quality, network.
# The manual is docs/workflow.md.

from snakemake.utils import min_version

from scancore.study.pipeline.experiment import Experiment

min_version("9.17")

# It merges your config.yaml, or any --configfile, and any --config into the config.yaml beside this file.
experiment = Experiment(workflow, config)
config = experiment.config.resolved


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/graphs.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/scan.smk"
include: "workflow/rules/quality.smk"
include: "workflow/rules/network.smk"


rule all:
    default_target: True
    input:
        rules.timings.output,
        rules.tables.output,
        rules.plots.output,
        rules.page.output,
    message:
        "Open results/report.html. The figures are also in results/timings.csv, tables/ and plots/."


onstart:
    experiment.start()


onsuccess:
    experiment.succeed()


onerror:
    experiment.fail()
