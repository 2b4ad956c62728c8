# Whole clusterings and sweeps over (eps, mu), for any dataset of the catalogue.


rule clusters:
    input:
        expand(
            "results/clusters/{dataset}/eps{eps}_mu{mu}.tsv",
            dataset=study.datasets,
            eps=study.eps,
            mu=study.mu,
        ),


rule sweeps:
    input:
        expand("results/sweeps/{dataset}/sweep.{suffix}", dataset=study.datasets, suffix=["tsv", "png"]),


rule cluster:
    input:
        graph=original_graph,
    output:
        "results/clusters/{dataset}/eps{eps}_mu{mu}.tsv",
    log:
        "results/logs/cluster/{dataset}/eps{eps}_mu{mu}.log",
    wildcard_constraints:
        eps=r"[\d.]+",
        mu=r"\d+",
    conda:
        "../envs/shell.yaml"
    threads: needs.threads(needs.scan)
    resources:
        **needs.resources(needs.scan),
    params:
        code=library_code,
    shell:
        "scancore cluster {input.graph:q} --eps {wildcards.eps} --mu {wildcards.mu} --threads {threads} "
        "-o {output:q} &> {log:q}"


rule sweep:
    input:
        graph=original_graph,
    output:
        table="results/sweeps/{dataset}/sweep.tsv",
        plot=report("results/sweeps/{dataset}/sweep.png", caption="../report/sweep.rst", category="Sweeps"),
    log:
        "results/logs/sweep/{dataset}.log",
    conda:
        "../envs/shell.yaml"
    threads: needs.threads(needs.scan)
    resources:
        **needs.resources(needs.scan),
    params:
        eps=",".join(study.sweep["eps"]),
        mu=",".join(map(str, study.sweep["mu"])),
        code=library_code,
    shell:
        "scancore sweep {input.graph:q} --eps {params.eps} --mu {params.mu} --threads {threads} "
        "-o {output.table:q} --plot {output.plot:q} &> {log:q}"
