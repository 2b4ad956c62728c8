# From rounds to records, and on to tables, plots and the page. These need no GPU and run where Snakemake does.


localrules:
    timings,
    tables,
    plots,
    one_plot,
    page,
    bundle,


rule timings:
    input:
        rounds=schedule.rounds,
        others=experiment.other_records,
    output:
        tables=report(
            ["results/timings.csv", "results/comparisons.csv"],
            caption="../report/timings.rst",
            category="Timings",
        ),
        listing="results/records/agreed.jsonl",
    log:
        "results/logs/timings.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        plan=schedule.plan,
        code=lambda _: of_modules(
            "scancore.pipeline.merging", "scancore.report.timings", "scancore.report.sources"
        ),
    shell:
        "printf %s {params.plan:q} | python3 -Pm scancore.pipeline timings {output.listing:q} {input.others:q}"
        " 2>&1 | tee {log:q} >&2"


rule tables:
    input:
        rules.timings.output.listing,
    output:
        report(
            expand("results/tables/{name}.{suffix}", name=names.TABLE_NAMES, suffix=names.TABLE_FORMATS),
            caption="../report/tables.rst",
            category="Tables",
        ),
    log:
        "results/logs/tables.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        writer="scancore.report.tables:write_tables",
        target=lambda wildcards, output: Path(output[0]).parent,
        code=lambda _: of_modules("scancore.report.tables"),
    shell:
        "python3 -Pm scancore.pipeline report {params.writer} {params.target:q} {input:q} 2>&1 | tee {log:q} >&2"


# Only the plots that have something to show are drawn, so the one sure output is the list of them.
use rule tables as plots with:
    output:
        report("results/plots/captions.md", caption="../report/plots.rst", category="Plots"),
    log:
        "results/logs/plots.log",
    params:
        writer="scancore.report.plots:write_plots",
        code=lambda _: of_modules("scancore.report.plots"),


use rule tables as one_plot with:
    output:
        "results/plots/{name}.{suffix}",
    log:
        "results/logs/plots/{name}.{suffix}.log",
    wildcard_constraints:
        name="|".join(names.PLOT_NAMES),
        suffix="|".join(names.PLOT_FORMATS),
    params:
        writer="scancore.report.plots:write_plot",
        target=lambda wildcards, output: output[0],
        code=lambda _: of_modules("scancore.report.plots"),


use rule tables as page with:
    output:
        report("results/report.html", caption="../report/page.rst", category="Timings"),
        "results/findings.txt",
    log:
        "results/logs/page.log",
    params:
        writer="scancore.report.page:write_page",
        target=lambda wildcards, output: output[0],
        code=lambda _: of_modules("scancore.report.page"),


rule bundle:
    input:
        listing=rules.timings.output.listing,
        tables=rules.tables.output,
    output:
        "results/bundle.zip",
    log:
        "results/logs/bundle.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=60),
    params:
        contents=experiment.bundle_contents,
    shell:
        "printf %s {params.contents:q} | python3 -Pm scancore.pipeline bundle {output:q} {input.listing:q}"
        " 2>&1 | tee {log:q} >&2"
