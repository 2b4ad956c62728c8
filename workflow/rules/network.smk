# The two network methods, modelled and simulated. `snakemake network` builds it all; nothing here is timed.

from scancore.network_study import tools

NETWORK_FORMATS = (".md", ".tex", ".csv")  # and a plot as .png and .pdf, unless the part lacks its tool


rule network:
    input:
        expand(
            "results/network/{part}.md",
            part=["link_load", "hop_bytes", "simulated_alltoall", "simulated_reordering"],
        ),
        expand("results/network/graph_traffic/{dataset}.md", dataset=experiment.config.datasets[:1]),


rule network_part:
    output:
        report(
            multiext("results/network/{part}", *NETWORK_FORMATS),
            caption="../report/network.rst",
            category="Network",
        ),
    log:
        "results/logs/network/{part}.log",
    wildcard_constraints:
        part=r"[a-z_]+",
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=3000, minutes=60),
    params:
        stem=lambda wildcards, output: output[0].rpartition(".")[0],
        tool=lambda wildcards: tools.installed_for(wildcards.part),
    shell:
        "python3 -Pm scancore.network_study {wildcards.part} {params.stem:q} 2>&1 | tee {log:q}"


rule graph_traffic:
    input:
        experiment.store("original"),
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
        stem=lambda wildcards, output: output[0].rpartition(".")[0],
        tool=lambda wildcards: tools.installed_for("graph_traffic"),
    shell:
        "python3 -Pm scancore.network_study graph_traffic {params.stem:q} --graph {input:q}"
        " 2>&1 | tee {log:q}"


# So that a plot can be named as a target.
use rule network_part as network_plot with:
    output:
        multiext("results/network/{part}", ".png", ".pdf"),


use rule graph_traffic as graph_traffic_plot with:
    output:
        multiext("results/network/graph_traffic/{dataset}", ".png", ".pdf"),
