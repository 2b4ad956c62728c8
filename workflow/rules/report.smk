# From rounds to records, and on to tables, plots and the page. These need no GPU and run where Snakemake does.


rule dataset:
    input:
        rounds=lambda wildcards: experiment.rounds(wildcards.dataset),
        builds=list(study.builds),  # also those of cells that cannot run here, so that a mistake shows early
        plan=lambda _: experiment.plan_file,
    output:
        "results/datasets/{dataset}.csv",
    log:
        "results/logs/merge/{dataset}.log",
    wildcard_constraints:
        dataset="|".join(map(re.escape, study.datasets)),
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    shell:
        "scancore step merge {input.plan:q} {wildcards.dataset:q} -o {output:q} &> {log:q}"


rule timings:
    input:
        datasets=lambda _: experiment.dataset_tables(),
        others=lambda _: other_records(study),
        plan=lambda _: experiment.plan_file,
    output:
        tables=report(
            ["results/timings.csv", "results/comparisons.csv", "results/means.csv"],
            caption="../report/timings.rst",
            category="Timings",
        ),
        records="results/records/all_records.jsonl",
    log:
        "results/logs/timings.log",
    retries: 0  # it fails for a wrong answer
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        code=lambda _: of_modules("study.pipeline.merging", "study.report.timings"),
    shell:
        "scancore step collect {input.plan:q} -o {output.records:q} &> {log:q}"


rule tables:
    input:
        records="results/records/all_records.jsonl",
        figures=lambda _: as_input({"figures": study.figures}),
    output:
        report(
            expand("results/tables/{name}.{suffix}", name=TABLE_NAMES, suffix=TABLE_FORMATS),
            caption="../report/tables.rst",
            category="Tables",
        ),
    log:
        "results/logs/tables.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        code=lambda _: of_modules("study.report.tables"),
    shell:
        "scancore report {input.records:q} --only tables --figures {input.figures:q} -o results &> {log:q}"


rule plots:
    input:
        records="results/records/all_records.jsonl",
        figures=lambda _: as_input({"figures": study.figures}),
    output:
        report("results/plots/captions.md", caption="../report/plots.rst", category="Plots"),
        report(
            expand("results/plots/{name}.{suffix}", name=PLOT_NAMES, suffix=PLOT_FORMATS),
            caption="../report/plots.rst",
            category="Plots",
        ),
    log:
        "results/logs/plots.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        code=lambda _: of_modules("study.report.plots"),
    shell:
        "scancore report {input.records:q} --only plots --figures {input.figures:q} -o results &> {log:q}"


rule page:
    input:
        records="results/records/all_records.jsonl",
    output:
        report("results/report.html", caption="../report/page.rst", category="Timings"),
        "results/findings.txt",
    log:
        "results/logs/page.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        code=lambda _: of_modules("study.report.page"),
    shell:
        "scancore report {input.records:q} --only page -o results &> {log:q}"


rule bundle:
    input:
        records="results/records/all_records.jsonl",
        tables=rules.tables.output,
        config=lambda _: as_input(config),
    output:
        "results/bundle.zip",
    log:
        "results/logs/bundle.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(mem_mb=1500, minutes=60),
    params:
        code=lambda _: of_modules("study.pipeline.bundle"),
        # A new comment changes no record, but it does belong in the bundle.
        sources=lambda _: [
            of_input(str(file)) for name in study.variants for file in own_files(study.kernels[name])
        ],
    shell:
        "scancore step bundle {input.records:q} {input.config:q} -o {output:q} &> {log:q}"
