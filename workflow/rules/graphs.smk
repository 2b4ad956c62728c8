# From a catalogue entry to one store for each vertex order.

ORIGINAL = STORE.replace("{order}", "original")


rule download:
    output:
        DOWNLOAD,
    log:
        "results/logs/download/{dataset}/{file}.log",
    wildcard_constraints:
        dataset=experiment.names("url"),
        file=r"[\w.-]+",
    priority: BEFORE_ROUNDS
    localrule: True  # compute nodes often have no internet
    conda:
        ENVIRONMENT
    resources:
        **needs.resources(needs.download),
    params:
        source=experiment.download,
    shell:
        "python3 -Pm scancore.pipeline download {output:q} {params.source:q} | tee {log:q} >&2"


rule convert:
    input:
        experiment.source_inputs,
    output:
        ORIGINAL,
    log:
        "results/logs/convert/{dataset}.log",
    wildcard_constraints:
        dataset=experiment.names("path", "url"),
    priority: BEFORE_ROUNDS
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.build)
    resources:
        **needs.resources(needs.build),
    params:
        entry=experiment.entry,
        fingerprint=experiment.source_fingerprint,
        file=lambda wildcards: experiment.source_files(wildcards)[0],
    shell:
        "python3 -Pm scancore.pipeline prepare {params.entry:q} {output:q} --file={params.file:q}"
        " --threads {threads} | tee {log:q} >&2"


rule generate:
    output:
        ORIGINAL,
    log:
        "results/logs/generate/{dataset}.log",
    wildcard_constraints:
        dataset=experiment.names("generator"),
    priority: BEFORE_ROUNDS
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.generate)
    resources:
        **needs.resources(needs.generate),
    params:
        entry=experiment.entry,
    shell:
        "python3 -Pm scancore.pipeline prepare {params.entry:q} {output:q}"
        " --threads {threads} | tee {log:q} >&2"


rule reorder:
    input:
        experiment.store("original"),
    output:
        STORE,
    log:
        "results/logs/reorder/{dataset}/{order}.log",
    wildcard_constraints:
        order="rev_deg|random",
    priority: BEFORE_ROUNDS
    conda:
        ENVIRONMENT
    threads: needs.threads(needs.build)
    resources:
        **needs.resources(needs.build),
    shell:
        "python3 -Pm scancore.pipeline reorder {input:q} {wildcards.order} {output:q}"
        " --threads {threads} | tee {log:q} >&2"
