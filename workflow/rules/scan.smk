# Whole clusterings and sweeps over (eps, mu), for any dataset of the catalogue.


rule clusters:
    input:
        expand(
            "results/clusters/{dataset}/eps{eps}_mu{mu}.tsv",
            dataset=experiment.config.datasets,
            eps=experiment.config.eps,
            mu=experiment.config.mu,
        ),


rule sweeps:
    input:
        expand("results/sweeps/{dataset}/sweep.tsv", dataset=experiment.config.datasets),


rule cluster:
    input:
        experiment.store("original"),
    output:
        "results/clusters/{dataset}/eps{eps}_mu{mu}.tsv",
    log:
        "results/logs/cluster/{dataset}/eps{eps}_mu{mu}.log",
    wildcard_constraints:
        eps=r"[\d.]+",
        mu=r"\d+",
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.scan)
    resources:
        **needs.resources(needs.scan),
    shell:
        "python3 -Pm scancore cluster {input:q} --eps {wildcards.eps} --mu {wildcards.mu}"
        " --threads {threads} -o {output:q} 2>&1 | tee {log:q} >&2"


rule sweep:
    input:
        experiment.store("original"),
    output:
        table="results/sweeps/{dataset}/sweep.tsv",
        plot=report("results/sweeps/{dataset}/sweep.png", caption="../report/sweep.rst", category="Sweeps"),
    log:
        "results/logs/sweep/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.scan)
    resources:
        **needs.resources(needs.scan),
    params:
        eps=",".join(experiment.config.sweep["eps"]),
        mu=",".join(map(str, experiment.config.sweep["mu"])),
    shell:
        "python3 -Pm scancore sweep {input:q} --eps {params.eps} --mu {params.mu}"
        " --threads {threads} -o {output.table:q} --plot {output.plot:q} 2>&1 | tee {log:q} >&2"
