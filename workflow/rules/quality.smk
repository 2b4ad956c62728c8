# How well `communities` and other methods recover known groups: `scancore run quality`.

QUALITY = experiment.config.quality


rule quality:
    input:
        expand("results/quality/labelled/{dataset}.json", dataset=experiment.labelled()),
        expand("results/quality/lfr/mixing{mixing}.json", mixing=QUALITY["mixing"]),
    output:
        multiext("results/quality/quality", ".csv", ".md", ".png"),
    log:
        "results/logs/quality/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=lambda wildcards, output: str(Path(output[0]).parent),
        code=lambda wildcards: of_modules("scancore.quality.summary"),
    shell:
        "python3 -Pm scancore.quality summary {params.folder:q} {input:q} 2>&1 | tee {log:q} >&2"


rule score_labelled:
    input:
        experiment.store("original"),
    output:
        "results/quality/labelled/{dataset}.json",
    log:
        "results/logs/quality/labelled/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.quality)
    resources:
        **needs.resources(needs.quality),
    params:
        labels=experiment.labels_file,
        fingerprint=experiment.quality_fingerprint,
    shell:
        "python3 -Pm scancore.quality labelled {input:q} {wildcards.dataset:q} {output:q}"
        " --labels={params.labels:q} --threads {threads} 2>&1 | tee {log:q} >&2"


rule score_lfr:
    output:
        "results/quality/lfr/mixing{mixing}.json",
    log:
        "results/logs/quality/lfr/mixing{mixing}.log",
    wildcard_constraints:
        mixing=r"0\.\d+",
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500 + QUALITY["n"] * QUALITY["k"] // 5000, minutes=30 + QUALITY["n"] // 2000),
    params:
        n=QUALITY["n"],
        k=QUALITY["k"],
        seed=QUALITY["seed"],
        fingerprint=experiment.quality_fingerprint,
    shell:
        "python3 -Pm scancore.quality lfr {params.n} {params.k} {wildcards.mixing} {params.seed} {output:q}"
        " 2>&1 | tee {log:q} >&2"
