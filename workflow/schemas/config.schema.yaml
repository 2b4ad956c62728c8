# Each description completes the message "expected ...". Names of datasets and variants, the ranges of
# generator parameters and of eps, and paths are checked by scancore.pipeline.config.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [catalogue, datasets, emulated, orders, variants, gpus, balance, threads, ranks, eps, mu, repeats,
  gpu_memory, timeout_s, retry, ppscan, records, sweep, slurm]

$defs:
  count: &count {type: integer, minimum: 1, description: a whole number of at least 1}
  size: &size {type: integer, minimum: 0, description: a whole number}
  text: &text {type: string, minLength: 1, description: a name or a path}
  optional: &optional {type: [string, "null"], description: "a name, a path or null"}
  flag: &flag {type: boolean, description: true or false}
  eps: &eps {type: [number, string], description: a number above 0 and at most 1}
  list: &list {type: array, minItems: 1, description: a list of at least one item}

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
        url: {type: string, pattern: "^https?://", description: an http or https address}
        sha256: {type: string, pattern: "^[0-9a-fA-F]{64}$", description: 64 hexadecimal digits}
        format: *text
        columns:
          type: [array, string]
          items: *text
          description: the two columns that hold an edge's ends
        forward_arcs_only: *flag
        generator: *text
        n: *count
        m: *count
        k: *count
        scale: *count
        edge_factor: *count
        clustering: {type: number, description: a number above 0 and below 1}
        seed: *size
        vertices: *size
        edges: *size
        triangles: *size
  datasets: {<<: *list, items: *text}
  emulated: {type: array, items: *text, description: a list of datasets}
  orders: {<<: *list, items: {enum: [original, rev_deg, random]}}
  variants: {<<: *list, items: *text}
  gpus: {<<: *list, items: *count}
  balance: {<<: *list, items: {enum: [static, dynamic]}}
  threads:
    <<: *list
    items: {type: [integer, string], minimum: 1, pattern: ^all$, description: all or a whole number of at least 1}
  ranks: {<<: *list, items: *count}
  eps: *eps
  mu: *count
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
  slurm:
    type: object
    description: a mapping with account, partition, gpu_partition and mpi
    additionalProperties: false
    properties: {account: *optional, partition: *optional, gpu_partition: *optional, mpi: *text}
