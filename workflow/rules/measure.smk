# One job for each round of each cell. A timed job takes every core, or a whole Slurm node, so it runs alone.


rule answer:
    input:
        experiment.store("original"),
    output:
        ANSWER,
    log:
        "results/logs/answer/{dataset}/{setting}.log",
    priority: BEFORE_ROUNDS
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.answer)
    resources:
        **needs.resources(needs.answer, supervised=True),
    params:
        description=schedule.description,
        limits=experiment.limits,
    shell:
        "python3 -Pm scancore.pipeline.measuring answer {params.description:q} {params.limits:q}"
        " {threads} {output:q} {input:q} 2>&1 | tee {log:q} >&2"


rule measure_cpu:
    input:
        experiment.store(),
        schedule.answer,
        schedule.earlier_round,
    output:
        ROUND,
    log:
        f"results/logs/measure/{CELL}/{{round}}.log",
    wildcard_constraints:
        variant=experiment.variants(gpu=False),
    priority: schedule.priority
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.measure)
    resources:
        **needs.resources(needs.measure, timed=True),
    params:
        description=schedule.description,
        limits=experiment.limits,
    shell:
        "python3 -Pm scancore.pipeline.measuring measure {params.description:q} {params.limits:q}"
        " {threads} {output:q} {input:q} 2>&1 | tee {log:q} >&2"


use rule measure_cpu as measure_gpu with:
    wildcard_constraints:
        variant=experiment.variants(gpu=True),
    resources:
        **needs.resources(needs.measure, timed=True, gpu=True),


rule emulate:
    input:
        experiment.store("original"),
        schedule.answer,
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
        description=schedule.description,
    shell:
        "python3 -Pm scancore.pipeline.measuring emulate {params.description:q} {{}}"
        " {threads} {output:q} {input:q} 2>&1 | tee {log:q} >&2"
