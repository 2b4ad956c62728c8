# How well `communities` and other methods recover known groups: `scancore run quality`.


rule quality:
    input:
        labelled=[
            f"results/quality/labelled/{name}.json"
            for name, entry in study.catalogue.items()
            if "labels" in entry
        ],
        planted=expand("results/quality/lfr/mixing{mixing}.json", mixing=study.quality["mixing"]),
    output:
        report(multiext("results/quality/quality", ".csv", ".md", ".png"), category="Quality"),
    log:
        "results/logs/quality/summary.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        code=quality_code,
    shell:
        "scancore step quality {input.labelled:q} {input.planted:q} -o results/quality &> {log:q}"


# From the source, since the study's stores have no weights.
rule score_labelled:
    input:
        downloads=downloads,
    output:
        "results/quality/labelled/{dataset}.json",
    log:
        "results/logs/quality/labelled/{dataset}.log",
    conda:
        "../envs/shell.yaml"
    threads: needs.threads(needs.quality)
    resources:
        **needs.resources(needs.quality),
    params:
        labels=labels_file,
        entry=catalogue_entry,
        source=source_option,
        contents=lambda wildcards: (of_input(labels_file(wildcards)), stamps.graph(wildcards.dataset)),
        code=quality_code,
    shell:
        "scancore step score --dataset {wildcards.dataset:q} --labels={params.labels:q} --entry {params.entry:q} "
        "{params.source:q} --threads {threads} -o {output:q} &> {log:q}"


rule score_lfr:
    output:
        "results/quality/lfr/mixing{mixing}.json",
    log:
        "results/logs/quality/lfr/mixing{mixing}.log",
    wildcard_constraints:
        mixing=r"0\.\d+",
    conda:
        "../envs/shell.yaml"
    resources:
        **needs.fixed(
            mem_mb=1500 + study.quality["n"] * study.quality["k"] // 5000,
            minutes=30 + study.quality["n"] // 2000,
        ),
    params:
        graph=[f"--{key}={study.quality[key]}" for key in ("n", "k", "seed")],
        code=quality_code,
    shell:
        "scancore step score-lfr {params.graph} --mixing {wildcards.mixing} -o {output:q} &> {log:q}"
