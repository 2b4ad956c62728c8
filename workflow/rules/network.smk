# The two network methods, modelled and simulated. `snakemake network` builds it all; nothing here is timed.

NETWORK_FORMATS = (".md", ".tex", ".csv", ".png", ".pdf")
NETWORK_PARTS = ["link_load", "hop_bytes", "simulated_alltoall", "simulated_lists", "simulated_reordering"]


rule network:
    input:
        expand("results/network/{part}{suffix}", part=NETWORK_PARTS, suffix=NETWORK_FORMATS),
        expand(
            "results/network/graph_traffic/{dataset}{suffix}",
            dataset=experiment.config.datasets[:1],
            suffix=NETWORK_FORMATS,
        ),


rule network_part:
    input:
        if_stale(recipes.network),
    output:
        report(
            multiext("results/network/{part}", *NETWORK_FORMATS),
            caption="../report/network.rst",
            category="Network",
        ),
    log:
        "results/logs/network/{part}.log",
    wildcard_constraints:
        part="|".join(NETWORK_PARTS),
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=3000, minutes=60),
    params:
        job=job(recipes.network),
    shell:
        RUN_JOB


rule graph_traffic:
    input:
        ORIGINAL,
        if_stale(recipes.network),
    output:
        report(
            multiext("results/network/graph_traffic/{dataset}", *NETWORK_FORMATS),
            caption="../report/network.rst",
            category="Network",
        ),
    log:
        "results/logs/network/graph_traffic/{dataset}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.resources(needs.scan),
    params:
        job=job(recipes.network),
    shell:
        RUN_JOB
