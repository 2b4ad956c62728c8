catalogue: {}
datasets:
- n12dot5_m80_1billion_edge
- n16dot7_m60_1billion_edge
- n25_m40_1billion_edge
- n50_m20_1billion_edge
emulated: []
orders:
- original
- rev_deg
kernels: {}
variants:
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
rounds: 1
repeats: 1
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
