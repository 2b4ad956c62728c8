# From rounds to records, and on to tables, plots and the page. These need no GPU and run where Snakemake does.


rule timings:
    input:
        experiment.rounds,
        recipes.every_build,
        recipes.other_records,
        if_stale(recipes.timings),
    output:
        tables=report(
            ["results/timings.csv", "results/comparisons.csv", "results/means.csv"],
            caption="../report/timings.rst",
            category="Timings",
        ),
        faults=FAULTS,
        listing="results/records/agreed.jsonl",
    log:
        "results/logs/timings.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        job=job(recipes.timings),
    shell:
        RUN_JOB


rule tables:
    input:
        rules.timings.output.listing,
        if_stale(recipes.tables),
    output:
        report(
            expand(
                "results/tables/{name}.{suffix}",
                name=report_names.TABLE_NAMES,
                suffix=report_names.TABLE_FORMATS,
            ),
            caption="../report/tables.rst",
            category="Tables",
        ),
    log:
        "results/logs/tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        job=job(recipes.tables),
    shell:
        RUN_JOB


rule plots:
    input:
        rules.timings.output.listing,
        if_stale(recipes.plots),
    output:
        report("results/plots/captions.md", caption="../report/plots.rst", category="Plots"),
        report(
            expand(
                "results/plots/{name}.{suffix}",
                name=report_names.PLOT_NAMES,
                suffix=report_names.PLOT_FORMATS,
            ),
            caption="../report/plots.rst",
            category="Plots",
        ),
    log:
        "results/logs/plots.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        job=job(recipes.plots),
    shell:
        RUN_JOB


rule page:
    input:
        rules.timings.output.listing,
        if_stale(recipes.page),
    output:
        report("results/report.html", caption="../report/page.rst", category="Timings"),
        "results/findings.txt",
    log:
        "results/logs/page.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        job=job(recipes.page),
    shell:
        RUN_JOB


# Last, so that one wrong answer does not cost the others their tables.
rule agreement:
    input:
        rules.timings.output.faults,
        rules.tables.output,
        rules.plots.output,
        rules.page.output,
        if_stale(recipes.agreement),
    output:
        "results/records/agreed.txt",
    log:
        "results/logs/agreement.log",
    priority: -1
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        job=job(recipes.agreement),
    shell:
        RUN_JOB


rule bundle:
    input:
        rules.timings.output.listing,
        rules.tables.output,
        if_stale(recipes.bundle),
    output:
        "results/bundle.zip",
    log:
        "results/logs/bundle.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=60),
    params:
        job=job(recipes.bundle),
    shell:
        RUN_JOB
