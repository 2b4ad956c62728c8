catalogue:
  ca-GrQc:
    path: graphs/ca-GrQc.txt
  email-Enron:
    path: graphs/email-Enron.txt.gz
  cnr-2000-x2:
    path: graphs/cnr-2000-x2.csr
  facebook-x64:
    path: graphs/facebook_combined-x64.csr
  wiki-Vote-x40:
    path: graphs/wiki-Vote-x40.csr
  soc-Slashdot-x12:
    path: graphs/soc-Slashdot0902-x12.csr
  hyperbolic:
    path: graphs/hyperbolic.csr
  actor:
    path: graphs/actor.csr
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
  lfr_small:
    generator: lfr
    n: 100000
    k: 40
    clustering: 0.3
    seed: 1
  ba_small:
    generator: barabasi_albert
    n: 250000
    m: 16
    seed: 1
  rmat_small:
    generator: rmat
    scale: 17
    edge_factor: 16
    seed: 1
  lfr_quick:
    generator: lfr
    n: 25000
    k: 40
    clustering: 0.3
    seed: 1
  rmat_quick:
    generator: rmat
    scale: 14
    edge_factor: 16
    seed: 1
  rmat_tiny:
    generator: rmat
    scale: 7
    edge_factor: 8
    seed: 1
datasets:
- ca-GrQc
- email-Enron
- cnr-2000-x2
- facebook-x64
- wiki-Vote-x40
- soc-Slashdot-x12
- hyperbolic
- actor
- lfr
- rmat
- barabasi-albert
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
  acctricnt-bitmap-deg:
    command:
    - peers/acc-bitmap
    - '{graph}'
    - '{eps}'
    - '{mu}'
    - '{threads}'
    - deg
    - /dev/null
    format: ppscan
    seconds:
    - 'Reordering Cost: ([\d.]+)'
    - All-Edge Computation Cost \S+ ([\d.]+)
    triangles: '(?:Tri|Triangle Cnt): (\d+)'
    tasks:
    - count
  acctricnt-forward-deg:
    command:
    - peers/acc-forward
    - '{graph}'
    - '{eps}'
    - '{mu}'
    - '{threads}'
    - deg
    - /dev/null
    format: ppscan
    seconds:
    - 'Reordering Cost: ([\d.]+)'
    - All-Edge Computation Cost \S+ ([\d.]+)
    triangles: '(?:Tri|Triangle Cnt): (\d+)'
    tasks:
    - count
  jaccard-ml:
    command:
    - python3
    - jaccard_ml.py
    - peers/jaccard
    - '{graph}'
    - '{scratch}'
    format: store
    seconds:
    - CPU - bitmap +([\d.]+)
    triangles: 'Triangles: (\d+)'
    tasks:
    - count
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
  pivot-39e29da:
    python: released.py:count
    tasks:
    - count
variants:
- cpu-pivot
- cpu-auto
- acctricnt-bitmap
- acctricnt-bitmap-deg
- acctricnt-forward-deg
- jaccard-ml
- ppscan-avx2
- pivot-39e29da
baseline: cpu-pivot
tasks:
- count
- cluster
eps:
- 0.2
- 0.5
- 0.8
rounds: 4
repeats: 1
emulated: []
gpus:
- 1
balance:
- static
threads:
- all
ranks:
- 1
mu:
- 5
gpu_memory: null
timeout_s: null
retry: false
ppscan: null
records: []
sweep:
  eps:
  - 0.1
  - 0.2
  - 0.3
  - 0.4
  - 0.5
  - 0.6
  - 0.7
  - 0.8
  mu:
  - 2
  - 3
  - 5
  - 10
slurm:
  account: null
  partition: null
  gpu_partition: null
  mpi: pmi2
