# The two network methods, modelled and simulated. `snakemake network` builds it all; nothing here is timed.

NETWORK_FORMATS = (".md", ".tex", ".csv", ".png", ".pdf")
NETWORK_PARTS = ["link_load", "hop_bytes", "simulated_alltoall", "simulated_lists", "simulated_reordering"]


rule network:
    input:
        expand("results/network/{part}{suffix}", part=NETWORK_PARTS, suffix=NETWORK_FORMATS),
        expand(
            "results/network/graph_traffic/{dataset}{suffix}",
            dataset=study.datasets[:1],
            suffix=NETWORK_FORMATS,
        ),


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
        part="|".join(NETWORK_PARTS),
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(mem_mb=3000, minutes=60),
    params:
        code=lambda wildcards: network_code(wildcards.part),
    shell:
        "scancore step network {wildcards.part} -o results/network/{wildcards.part} &> {log:q}"


rule graph_traffic:
    input:
        graph=original_graph,
    output:
        report(
            multiext("results/network/graph_traffic/{dataset}", *NETWORK_FORMATS),
            caption="../report/network.rst",
            category="Network",
        ),
    log:
        "results/logs/network/graph_traffic/{dataset}.log",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.resources(needs.scan),
    params:
        code=lambda _: network_code("graph_traffic"),
    shell:
        "scancore step network graph_traffic --graph {input.graph:q} "
        "-o results/network/graph_traffic/{wildcards.dataset:q} &> {log:q}"
