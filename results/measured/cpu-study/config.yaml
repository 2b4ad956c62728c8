catalogue:
  soc-Slashdot:
    path: graphs/soc-Slashdot0902.txt.gz
  cnr-2000:
    path: graphs/cnr-2000.graph
  actor:
    path: graphs/actor.csr
  facebook-x64:
    path: graphs/facebook_combined-x64.csr
  wiki-Vote-x40:
    path: graphs/wiki-Vote-x40.csr
  soc-Slashdot-x12:
    path: graphs/soc-Slashdot0902-x12.csr
  hyperbolic:
    path: graphs/hyperbolic.csr
  lfr:
    generator: lfr
    n: 250000
    k: 40
    clustering: 0.3
  rmat:
    generator: rmat
    scale: 18
    edge_factor: 16
  barabasi-albert:
    generator: barabasi_albert
    n: 300000
    m: 16
  dense:
    generator: uniform
    n: 4000
    k: 500
datasets:
- soc-Slashdot
- cnr-2000
- actor
- facebook-x64
- wiki-Vote-x40
- soc-Slashdot-x12
- hyperbolic
- lfr
- rmat
- barabasi-albert
- dense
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
- '0.5'
- '0.8'
mu:
- 5
together: null
rounds: 3
repeats: 1
gpu_memory: null
timeout_s: null
retry: false
ppscan: null
records: []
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
  extra: null
  gres: null
  retries: 3
  mpi: auto
