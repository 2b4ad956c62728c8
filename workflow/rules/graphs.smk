# From a catalogue entry to one store for each vertex order.


rule prepare:
    input:
        expand(STORE, dataset=experiment.config.datasets, order=["original", *experiment.config.orders]),


rule download:
    input:
        if_stale(recipes.download),
    output:
        DOWNLOAD,
    log:
        "results/logs/download/{dataset}/{file}.log",
    wildcard_constraints:
        dataset=experiment.names("url"),
        file=r"[\w.-]+",
    priority: BEFORE_ROUNDS
    localrule: True  # compute nodes often have no internet
    conda:
        ENVIRONMENT
    resources:
        **needs.resources(needs.download),
    params:
        job=job(recipes.download),
    shell:
        RUN_JOB


rule convert:
    input:
        recipes.downloads,
        if_stale(recipes.graph),
    output:
        ORIGINAL,
    log:
        "results/logs/convert/{dataset}.log",
    wildcard_constraints:
        dataset=experiment.names("path", "url"),
    priority: BEFORE_ROUNDS
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.build)
    resources:
        **needs.resources(needs.build),
    params:
        job=job(recipes.graph),
    shell:
        RUN_JOB


rule generate:
    input:
        if_stale(recipes.graph),
    output:
        ORIGINAL,
    log:
        "results/logs/generate/{dataset}.log",
    wildcard_constraints:
        dataset=experiment.names("generator"),
    priority: BEFORE_ROUNDS
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.generate)
    resources:
        **needs.resources(needs.generate),
    params:
        job=job(recipes.graph),
    shell:
        RUN_JOB


rule reorder:
    input:
        ORIGINAL,
        if_stale(recipes.reorder),
    output:
        STORE,
    log:
        "results/logs/reorder/{dataset}/{order}.log",
    wildcard_constraints:
        order="rev_deg|random",
    priority: BEFORE_ROUNDS
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.build)
    resources:
        **needs.resources(needs.build),
    params:
        job=job(recipes.reorder),
    shell:
        RUN_JOB
