catalogue:
  barabasi-albert-10m:
    path: graphs/barabasi-albert-10m.csr
  barabasi-albert-100m:
    path: graphs/barabasi-albert-100m.csr
  lfr-10m:
    path: graphs/lfr-10m.csr
  lfr-100m:
    path: graphs/lfr-100m.csr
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
- barabasi-albert-10m
- barabasi-albert-100m
- lfr-10m
- lfr-100m
orders:
- original
kernels:
  pivot-39e29da:
    python: released.py:count
    tasks:
    - count
variants:
- cpu-pivot
- pivot-39e29da
tasks:
- count
rounds: 3
repeats: 1
emulated: []
baseline: null
gpus:
- 1
balance:
- static
threads:
- all
ranks:
- 1
eps:
- 0.2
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
