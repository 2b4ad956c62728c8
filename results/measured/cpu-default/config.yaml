catalogue:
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
- lfr_quick
- rmat_quick
- rmat_tiny
emulated:
- rmat_tiny
orders:
- original
- rev_deg
kernels: {}
variants:
- cuda-bitmap-warp-per-vertex
- cuda-hybrid-kernels
- cuda-baseline-hybrid
- cuda-4-8
- cuda-2-16
- cuda-1-32
- cuda-pivot
- cpu-merge
- cpu-bitmap
- cpu-pivot
baseline: null
tasks:
- core-checking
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
rounds: 5
repeats: 3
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
