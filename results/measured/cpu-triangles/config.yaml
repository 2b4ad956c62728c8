catalogue:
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
  rmat-19:
    generator: rmat
    scale: 19
    edge_factor: 16
  barabasi-albert:
    generator: barabasi_albert
    n: 300000
    m: 16
datasets:
- actor
- facebook-x64
- wiki-Vote-x40
- soc-Slashdot-x12
- hyperbolic
- lfr
- rmat-19
- barabasi-albert
emulated: []
orders:
- original
kernels:
  gktc:
    command:
    - peers/gktc
    - -nthreads={threads}
    - '{graph}'
    format: metis
    seconds:
    - 'total \(/x i/o\): +([\d.]+)'
    triangles: '#triangles: +(\d+)'
    sources: []
  gap:
    command:
    - peers/gap-tc
    - -f
    - '{graph}'
    - -s
    - -n
    - '1'
    - -a
    format: el
    seconds:
    - 'Trial Time: +([\d.]+)'
    triangles: (\d+) triangles
    sources: []
variants:
- cpu-pivot
- gktc
- gap
baseline: gktc
tasks:
- triangles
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
