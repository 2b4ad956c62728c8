# Whole clusterings and sweeps over (eps, mu), for any dataset of the catalogue.


rule clusters:
    input:
        expand(
            CLUSTERS, dataset=experiment.config.datasets, eps=experiment.config.eps, mu=experiment.config.mu
        ),


rule sweeps:
    input:
        expand([SWEEP, SWEEP.replace(".tsv", ".png")], dataset=experiment.config.datasets),


rule cluster:
    input:
        ORIGINAL,
        if_stale(recipes.cluster),
    output:
        CLUSTERS,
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
    params:
        job=job(recipes.cluster),
    shell:
        RUN_JOB


rule sweep:
    input:
        ORIGINAL,
        if_stale(recipes.sweep),
    output:
        SWEEP,
        report(SWEEP.replace(".tsv", ".png"), caption="../report/sweep.rst", category="Sweeps"),
    log:
        "results/logs/sweep/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.scan)
    resources:
        **needs.resources(needs.scan),
    params:
        job=job(recipes.sweep),
    shell:
        RUN_JOB
