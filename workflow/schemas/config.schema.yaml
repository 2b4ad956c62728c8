# Each description completes the message "expected ...". Names of datasets and variants, the ranges of
# generator parameters and of eps, and paths are checked by scancore.study.pipeline.config.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [catalogue, datasets, emulated, orders, kernels, variants, baseline, tasks, gpus, balance, threads,
  ranks, tree, alltoall, allgather, eps, mu, together, rounds, repeats, gpu_memory, timeout_s, retry, ppscan,
  records, sweep, quality, slurm]

$defs:
  count: &count {type: integer, minimum: 1, description: a whole number of at least 1}
  size: &size {type: integer, minimum: 0, description: a whole number}
  text: &text {type: string, minLength: 1, description: a name or a path}
  optional: &optional {type: [string, "null"], description: "a name, a path or null"}
  flag: &flag {type: boolean, description: true or false}
  eps: &eps {type: [number, string], description: a number above 0 and at most 1}
  list: &list {type: array, minItems: 1, description: a list of at least one item}
  counts: &counts {<<: *count, type: [integer, array], items: *count, minItems: 1}
  fraction: &fraction {type: number, description: a number above 0 and below 1}
  tasks: &tasks {<<: *list, items: {enum: [count, core-checking, cluster, triangles]}}
  pattern: &pattern {type: string, minLength: 1, description: a regular expression in quotes}

properties:
  catalogue:
    type: object
    description: "a mapping such as {mine: {path: g.txt}}"
    additionalProperties:
      type: object
      description: "a source such as {path: g.txt}"
      additionalProperties: false
      properties:
        path: *text
        url: {type: string, pattern: "^https?://", description: an http or https address, writeOnly: true}
        public: *flag
        sha256: {type: string, pattern: "^[0-9a-fA-F]{64}$", description: 64 hexadecimal digits}
        format: *text
        columns:
          type: [array, string]
          items: *text
          description: the two columns that hold an edge's ends
        header: *flag
        member: *text
        min_weight: {type: number, description: a number}
        weight: *text
        weights: *flag
        repeated: {enum: [sum, max, count], description: "sum, max or count"}
        two_mode: *flag
        labels: *text
        forward_arcs_only: *flag
        generator: *text
        n: *counts
        m: *counts
        k: *counts
        scale: *counts
        edge_factor: *counts
        clustering: {<<: *fraction, type: [number, array], items: *fraction, minItems: 1}
        seed: {<<: *size, type: [integer, array], items: *size, minItems: 1}
        vertices: *size
        edges: *size
        triangles: *size
  datasets: {type: array, items: *text, description: a list of at least one item}
  emulated: {type: array, items: *text, description: a list of datasets}
  orders: {<<: *list, items: {enum: [original, rev_deg, random]}}
  kernels:
    type: object
    description: 'a mapping such as {mine: {python: "my_kernel.py:count"}}'
    additionalProperties:
      type: object
      description: 'an entry such as {python: "my_kernel.py:count"}'
      additionalProperties: false
      properties:
        python:
          type: string
          pattern: '^(.+\.py|\w+(\.\w+)*):[\w.]+$'
          description: a file or module and its function, such as "my_kernel.py:count"
        command: &command
          <<: *list
          uniqueItems: false
          items: {type: [string, number], description: 'text, with quotes around a word such as "{graph}"'}
        variant: *text
        params:
          type: object
          description: "a mapping such as {block: [64, 128]}"
          additionalProperties:
            <<: *list
            items: {type: [integer, number, boolean, string], description: a number or a word}
        build: *command
        format: *text
        seconds: {<<: *list, items: *pattern}
        kernel_seconds: {<<: *list, items: *pattern}
        unit: {enum: [s, ms, us, ns]}
        triangles: *pattern
        cores: *pattern
        gpu: *flag
        tasks: *tasks
        sources: {type: array, items: *text, description: a list of files or folders}
  variants: {<<: *list, items: *text}
  baseline: *optional
  tasks: *tasks
  gpus: {<<: *list, items: *count}
  balance: {<<: *list, items: {enum: [static, dynamic]}}
  threads:
    <<: *list
    items: {type: [integer, string], minimum: 1, pattern: ^all$, description: all or a whole number of at least 1}
  ranks: {<<: *list, items: *count}
  tree: {<<: *list, items: {type: [string, "null"], minLength: 1, description: a tree such as 4x2 or null}}
  alltoall: {<<: *list, items: {enum: [auto, mpi, optimal, skew, shift, xor]}}
  allgather: {<<: *list, items: {enum: [auto, mpi, ring, bruck, recursive-doubling]}}
  eps: {<<: *list, items: *eps}
  mu: {<<: *list, items: *count}
  together: {enum: [baseline, all, none, null]}
  rounds: {<<: *count, maximum: 1000, description: a whole number from 1 to 1000}
  repeats: *count
  gpu_memory: {type: [string, "null"], description: a size such as 8G}
  timeout_s: {type: [number, "null"], exclusiveMinimum: 0, description: a number of seconds}
  retry: *flag
  ppscan: *optional
  records: {type: array, items: *text, description: a list of folders}
  sweep:
    type: object
    description: a mapping with the lists eps and mu
    additionalProperties: false
    properties:
      eps: {<<: *list, items: *eps}
      mu: {<<: *list, items: *count}
  quality:
    type: object
    description: a mapping with n, k, mixing and seed
    additionalProperties: false
    required: [n, k, mixing, seed]
    properties:
      n: {type: integer, minimum: 100, description: a whole number of at least 100}
      k: {type: integer, minimum: 4, description: a whole number of at least 4}
      mixing: {<<: *list, items: {type: number, minimum: 0.01, maximum: 0.99, description: a number from 0.01 to 0.99}}
      seed: *size
  figures:
    type: object
    description: a mapping with width, datasets and variants
    additionalProperties: false
    properties:
      width: {enum: [column, page], description: column or page}
      datasets: &labels
        type: object
        description: "a mapping from names to labels, such as {snap_orkut: Orkut}"
        additionalProperties: *optional
      variants: *labels
  slurm:
    type: object
    description: a mapping with account, partition, qos and other keys of docs/slurm.md
    additionalProperties: false
    properties:
      account: *optional
      partition: *optional
      gpu_partition: *optional
      qos: *optional
      constraint: *optional
      gpu_constraint: *optional
      reservation: *optional
      exclusive: {type: boolean, description: true or false}
      extra: *optional
      gres: *optional
      retries: {<<: *size, maximum: 20, description: a whole number from 0 to 20}
      mpi: *text
