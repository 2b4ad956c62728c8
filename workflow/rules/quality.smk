# How well `communities` and other methods recover known groups: `scancore run quality`.

QUALITY = experiment.config.quality


rule quality:
    input:
        recipes.scores(),
        if_stale(recipes.quality),
    output:
        report(multiext("results/quality/quality", ".csv", ".md", ".png"), category="Quality"),
    log:
        "results/logs/quality/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500, minutes=20),
    params:
        job=job(recipes.quality),
    shell:
        RUN_JOB


rule score_labelled:
    input:
        recipes.downloads,
        if_stale(recipes.score_labelled),
    output:
        LABELLED,
    log:
        "results/logs/quality/labelled/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.quality)
    resources:
        **needs.resources(needs.quality),
    params:
        job=job(recipes.score_labelled),
    shell:
        RUN_JOB


rule score_lfr:
    input:
        if_stale(recipes.score_lfr),
    output:
        PLANTED,
    log:
        "results/logs/quality/lfr/mixing{mixing}.log",
    wildcard_constraints:
        mixing=r"0\.\d+",
    conda:
        ENVIRONMENT
    resources:
        **needs.fixed(mem_mb=1500 + QUALITY["n"] * QUALITY["k"] // 5000, minutes=30 + QUALITY["n"] // 2000),
    params:
        job=job(recipes.score_lfr),
    shell:
        RUN_JOB
