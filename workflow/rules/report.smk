# From records to tables, plots and the page. These need no GPU and run where Snakemake does.


localrules:
    timings,
    tables,
    plots,
    page,


rule timings:
    input:
        experiment.records,
    output:
        table=report("results/timings.csv", caption="../report/timings.rst", category="Timings"),
        listing="results/records/agreed.txt",
    log:
        "results/logs/timings.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    shell:
        "python3 -Pm scancore.pipeline timings {output.table:q} {output.listing:q} {input:q}"
        " 2>&1 | tee {log:q} >&2"


rule tables:
    input:
        table=rules.timings.output.table,
        listing=rules.timings.output.listing,
        others=experiment.other_records,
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
        part="tables",
        target=lambda wildcards, output: Path(output[0]).parent,
    shell:
        "python3 -Pm scancore.pipeline report {params.part} {params.target:q}"
        " {input.listing:q} {input.others:q} 2>&1 | tee {log:q} >&2"


use rule tables as plots with:
    output:
        report(
            expand("results/plots/{name}.{suffix}", name=names.PLOT_NAMES, suffix=names.PLOT_FORMATS),
            caption="../report/plots.rst",
            category="Plots",
        ),
    log:
        "results/logs/plots.log",
    params:
        part="plots",


use rule tables as page with:
    output:
        report("results/report.html", caption="../report/page.rst", category="Timings"),
    log:
        "results/logs/page.log",
    params:
        part="page",
        target=lambda wildcards, output: output[0],
