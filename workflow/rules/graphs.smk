# From a catalogue entry to one store for each vertex order.


rule prepare:
    input:
        graphs=lambda _: experiment.graphs(study.datasets, ["original", *study.orders]),


rule download:
    output:
        "results/downloads/{dataset}/{file}",
    log:
        "results/logs/download/{dataset}/{file}.log",
    wildcard_constraints:
        dataset=datasets_with("url"),
        file=r"[\w.-]+",
    priority: BEFORE_ROUNDS
    localrule: True  # compute nodes often have no internet
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.resources(needs.download),
    params:
        address=download_address,
        sha256=download_checksum,
        stamp=lambda wildcards: stamps.download(wildcards.dataset, download_path(wildcards)),
    shell:
        # Its progress and its errors stay on the terminal.
        "scancore step download {params.address:q} --sha256={params.sha256} -o {output:q} > {log:q}"


rule convert:
    input:
        downloads=downloads,
    output:
        "results/graphs/{dataset}/original.csr",
    log:
        "results/logs/convert/{dataset}.log",
    wildcard_constraints:
        dataset=datasets_with("path", "url"),
    priority: BEFORE_ROUNDS
    conda:
        "../envs/shell.yaml"
    threads: needs.threads(needs.convert)
    resources:
        **needs.resources(needs.convert),
    params:
        entry=catalogue_entry,
        source=source_option,
        stamp=lambda wildcards: stamps.graph(wildcards.dataset),
    shell:
        "scancore step graph --entry {params.entry:q} {params.source:q} --stamp {params.stamp} "
        "--threads {threads} -o {output:q} &> {log:q}"


rule generate:
    output:
        "results/graphs/{dataset}/original.csr",
    log:
        "results/logs/generate/{dataset}.log",
    wildcard_constraints:
        dataset=datasets_with("generator"),
    priority: BEFORE_ROUNDS
    conda:
        "../envs/shell.yaml"
    threads: needs.threads(needs.generate)
    resources:
        **needs.resources(needs.generate),
    params:
        entry=catalogue_entry,
        stamp=lambda wildcards: stamps.graph(wildcards.dataset),
    shell:
        "scancore step graph --entry {params.entry:q} --stamp {params.stamp} "
        "--threads {threads} -o {output:q} &> {log:q}"


rule reorder:
    input:
        graph=original_graph,
    output:
        "results/graphs/{dataset}/{order}.csr",
    log:
        "results/logs/reorder/{dataset}/{order}.log",
    wildcard_constraints:
        order="rev_deg|random",
    priority: BEFORE_ROUNDS
    conda:
        "../envs/shell.yaml"
    threads: needs.threads(needs.convert)
    resources:
        **needs.resources(needs.convert),
    params:
        stamp=lambda wildcards: stamps.graph(wildcards.dataset, wildcards.order),
    shell:
        "scancore convert {input.graph:q} {output:q} --order {wildcards.order} --stamp {params.stamp} "
        "--threads {threads} &> {log:q}"
