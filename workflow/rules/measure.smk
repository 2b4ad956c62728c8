# One job for each round of each cell. A timed job takes every core, or a whole Slurm node, so it runs alone.


rule answer:
    input:
        graph="results/graphs/{dataset}/original.csr",
    output:
        "results/answers/{dataset}/{setting}.answer",
    log:
        "results/logs/answer/{dataset}/{setting}.log",
    priority: BEFORE_ROUNDS
    retries: experiment.retries
    conda:
        "../envs/shell.yaml"
    threads: needs.threads(needs.answer)
    resources:
        **needs.resources(needs.answer),
    params:
        stamp=lambda wildcards: stamps.answer(wildcards.dataset),
        limits=limits,
    shell:
        "scancore step measure {input.graph:q} --dataset {wildcards.dataset:q} --setting {wildcards.setting} "
        "--repeats 0 --stamp {params.stamp} --cores {threads} {params.limits:q} -o {output:q} &> {log:q}"


rule build:
    output:
        "results/builds/{build}.build",
    log:
        "results/logs/build/{build}.log",
    priority: BEFORE_ROUNDS
    localrule: True  # compute nodes often have no compiler
    conda:
        "../envs/shell.yaml"
    threads: EVERY_CORE  # two builds may share a folder
    resources:
        **needs.fixed(mem_mb=4000, minutes=70),
    params:
        # It takes `output`, so it is not tracked: another entry with the same build needs no new one.
        entries=lambda wildcards, output: [kernel_entry(variant.name) for variant in study.builds[output[0]]],
        stamp=lambda wildcards: stamps.build(build_path(wildcards)),
    shell:
        "scancore step build {params.entries:q} --stamp {params.stamp} -o {output:q} &> {log:q}"


rule measure_cpu:
    input:
        graph="results/graphs/{dataset}/{order}.csr",
        answer="results/answers/{dataset}/{setting}.answer",
        build=build_of,
        earlier=earlier_round,
    output:
        "results/rounds/{dataset}/{order}/"
        "{variant}.gpus_{gpus}.{balance}.threads_{threads}.ranks_{ranks}{exchange}.{setting}/{round}.round",
    log:
        "results/logs/measure/{dataset}/{order}/"
        "{variant}.gpus_{gpus}.{balance}.threads_{threads}.ranks_{ranks}{exchange}.{setting}/{round}.log",
    wildcard_constraints:
        variant=variants_on(gpu=False),
    priority: schedule.priority
    retries: experiment.retries
    conda:
        "../envs/shell.yaml"
    threads: needs.threads(needs.measure)
    resources:
        **needs.resources(needs.measure, timed=True),
    params:
        entry=lambda wildcards: kernel_entry(wildcards.variant),
        code=timed_code,
        repeats=study.repeats,
        gpu_memory=lambda wildcards: (study.gpu_memory or 0) if int(wildcards.gpus) else 0,
        stamp=lambda wildcards: stamps.round(Cell.of(wildcards)),
        limits=limits,
    shell:
        "scancore step measure {input.graph:q} --dataset {wildcards.dataset:q} --order {wildcards.order} "
        "--variant {wildcards.variant} --entry {params.entry:q} --setting {wildcards.setting} "
        "--gpus {wildcards.gpus} --gpu-memory {params.gpu_memory} --balance {wildcards.balance} "
        "--threads {wildcards.threads} --ranks {wildcards.ranks} --exchange={wildcards.exchange} "
        "--repeats {params.repeats} --answer {input.answer:q} --after={input.earlier:q} "
        "--code {params.code} --stamp {params.stamp} --cores {threads} {params.limits:q} "
        "-o {output:q} &> {log:q}"


use rule measure_cpu as measure_gpu with:
    wildcard_constraints:
        variant=variants_on(gpu=True),
    resources:
        **needs.resources(needs.measure, timed=True, gpu=True),


rule emulate:
    input:
        graph="results/graphs/{dataset}/original.csr",
        answer="results/answers/{dataset}/{setting}.answer",
        build=build_of,
    output:
        "results/rounds/{dataset}/emulated/{variant}.{balance}.{setting}/1.round",
    log:
        "results/logs/emulate/{dataset}/emulated/{variant}.{balance}.{setting}.log",
    wildcard_constraints:
        variant=variants_on(gpu=True),
    priority: BEFORE_ROUNDS  # so that a wrong kernel is named before hours are spent on it
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(mem_mb=2000, minutes=70),
    params:
        entry=lambda wildcards: kernel_entry(wildcards.variant),
        code=timed_code,
        stamp=lambda wildcards: stamps.emulation(Cell.of(wildcards)),
    shell:
        "scancore step measure {input.graph:q} --emulate --dataset {wildcards.dataset:q} "
        "--variant {wildcards.variant} --entry {params.entry:q} --setting {wildcards.setting} "
        "--balance {wildcards.balance} --repeats 0 --answer {input.answer:q} "
        "--code {params.code} --stamp {params.stamp} --cores 1 -o {output:q} &> {log:q}"
