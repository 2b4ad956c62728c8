# One record for each cell. A timed job takes every core, or a whole Slurm node, so it runs alone.


rule measure_cpu:
    input:
        experiment.store(),
    output:
        RECORD,
    log:
        f"results/logs/measure/{CELL}.log",
    wildcard_constraints:
        variant=experiment.variants(gpu=False),
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.measure)
    resources:
        **needs.resources(needs.measure, timed=True),
    params:
        task=experiment.task,
        allowance=experiment.allowance,
    shell:
        "python3 -Pm scancore.pipeline measure {params.task:q} {input:q} {output:q}"
        " --cores {threads} --allowance {params.allowance:q} 2>&1 | tee {log:q} >&2"


use rule measure_cpu as measure_gpu with:
    wildcard_constraints:
        variant=experiment.variants(gpu=True),
    resources:
        **needs.resources(needs.measure, timed=True, gpu=True),


rule emulate:
    input:
        experiment.store("original"),
    output:
        EMULATED_RECORD,
    log:
        "results/logs/emulate/{dataset}/{variant}.{balance}.log",
    wildcard_constraints:
        variant=r"[\w-]+",
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=2000, minutes=70),
    params:
        task=experiment.task,
    shell:
        "python3 -Pm scancore.pipeline emulate {params.task:q} {input:q} {output:q} 2>&1 | tee {log:q} >&2"
