# One job for each round of each cell. A timed job takes every core, or a whole Slurm node, so it runs alone.


rule answer:
    input:
        ORIGINAL,
        if_stale(recipes.answer),
    output:
        ANSWER,
    log:
        "results/logs/answer/{dataset}/{setting}.log",
    priority: BEFORE_ROUNDS
    retries: experiment.retries
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.answer)
    resources:
        **needs.resources(needs.answer),
    params:
        job=job(recipes.answer),
    shell:
        RUN_JOB


rule build:
    input:
        if_stale(recipes.build),
    output:
        BUILD,
    log:
        "results/logs/build/{build}.log",
    priority: BEFORE_ROUNDS
    localrule: True  # compute nodes often have no compiler
    conda:
        ENVIRONMENT
    threads: EVERY_CORE  # two builds may share a folder
    resources:
        **needs.fixed(mem_mb=4000, minutes=70),
    params:
        job=job(recipes.build),
    shell:
        RUN_JOB


rule measure_cpu:
    input:
        STORE,
        ANSWER,
        recipes.builds,
        schedule.earlier_round,
        if_stale(recipes.measure),
    output:
        ROUND,
    log:
        f"results/logs/measure/{CELL}/{{round}}.log",
    wildcard_constraints:
        variant=experiment.variants(gpu=False),
    priority: schedule.priority
    retries: experiment.retries
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.measure)
    resources:
        **needs.resources(needs.measure, timed=True),
    params:
        job=job(recipes.measure),
    shell:
        RUN_JOB


use rule measure_cpu as measure_gpu with:
    wildcard_constraints:
        variant=experiment.variants(gpu=True),
    resources:
        **needs.resources(needs.measure, timed=True, gpu=True),


rule emulate:
    input:
        ORIGINAL,
        ANSWER,
        recipes.builds,
        if_stale(recipes.emulate),
    output:
        EMULATED_ROUND,
    log:
        f"results/logs/emulate/{EMULATED_CELL}.log",
    wildcard_constraints:
        variant=experiment.variants(gpu=True),
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=2000, minutes=70),
    params:
        job=job(recipes.emulate),
    shell:
        RUN_JOB
