catalogue:
  ca-GrQc:
    path: graphs/ca-GrQc.txt
  polblogs:
    path: graphs/polblogs.graph
  tvshow:
    path: graphs/gemsec_tvshow_edges.csv
  chameleon:
    path: graphs/musae_chameleon_edges.csv
  pubmed:
    path: graphs/pubmed.edges.tsv
  facebook:
    path: graphs/facebook_combined.txt.gz
  wiki-Vote:
    path: graphs/wiki-Vote.txt
  email-Enron:
    path: graphs/email-Enron.txt.gz
datasets:
- ca-GrQc
- polblogs
- tvshow
- chameleon
- pubmed
- facebook
- wiki-Vote
- email-Enron
emulated: []
orders:
- original
kernels:
  acctricnt-bitmap:
    command:
    - peers/acc-bitmap
    - '{graph}'
    - '{eps}'
    - '{mu}'
    - '{threads}'
    - orig
    - /dev/null
    format: ppscan
    seconds:
    - 'Reordering Cost: ([\d.]+)'
    - All-Edge Computation Cost \S+ ([\d.]+)
    triangles: '(?:Tri|Triangle Cnt): (\d+)'
    tasks:
    - count
    sources: []
  jaccard-ml:
    command:
    - peers/jaccard
    - '{graph}'
    format: ppscan
    seconds:
    - CPU - bitmap +([\d.]+)
    triangles: 'Triangles: (\d+)'
    tasks:
    - count
    sources: []
  ppscan-avx2:
    command:
    - peers/ppscan
    - '{graph}'
    - '{eps}'
    - '{mu}'
    format: ppscan
    seconds:
    - Total time without IO:(\d+)
    unit: ms
    cores: core size:(\d+)
    tasks:
    - cluster
    sources: []
variants:
- cpu-pivot
- cpu-auto
- acctricnt-bitmap
- jaccard-ml
- ppscan-avx2
baseline: cpu-pivot
tasks:
- count
- cluster
gpus:
- 1
balance:
- static
threads:
- all
ranks:
- 1
tree:
- null
alltoall:
- auto
allgather:
- auto
eps:
- '0.2'
mu:
- 5
together: null
rounds: 3
repeats: 7
gpu_memory: null
timeout_s: null
retry: false
ppscan: null
records: []
figures:
  width: page
  datasets: {}
  variants: {}
sweep:
  eps:
  - '0.1'
  - '0.2'
  - '0.3'
  - '0.4'
  - '0.5'
  - '0.6'
  - '0.7'
  - '0.8'
  mu:
  - 2
  - 3
  - 5
  - 10
quality:
  n: 5000
  k: 20
  mixing:
  - 0.3
  - 0.5
  - 0.6
  - 0.7
  seed: 1
slurm:
  account: null
  partition: null
  gpu_partition: null
  qos: null
  constraint: null
  gpu_constraint: null
  reservation: null
  exclusive: true
  extra: null
  gres: null
  retries: 3
  mpi: auto
