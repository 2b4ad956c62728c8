# The default experiment. Your own file needs only the keys that it changes; docs/workflow.md has them all.
#
#   catalogue: {mine: {path: /data/g.txt}}
#   datasets: [mine]

# Name to source: a path, a url or a generator. The 18 published datasets are always there too.
catalogue:
  lfr_small: {generator: lfr, n: 100000, k: 40, clustering: 0.3, seed: 1}
  ba_small: {generator: barabasi_albert, n: 250000, m: 16, seed: 1}
  rmat_small: {generator: rmat, scale: 17, edge_factor: 16, seed: 1}
  lfr_quick: {generator: lfr, n: 25000, k: 40, clustering: 0.3, seed: 1}
  rmat_quick: {generator: rmat, scale: 14, edge_factor: 16, seed: 1}
  rmat_tiny: {generator: rmat, scale: 7, edge_factor: 8, seed: 1}

datasets: [lfr_quick, rmat_quick, rmat_tiny]
emulated: [rmat_tiny] # on these, nothing is timed: the CUDA variants run in the emulator and must agree

orders: [original, rev_deg]
kernels: {} # your own variants, such as {mine: {python: "my_kernel.py:count"}}; see docs/benchmark.md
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
  # Also cpu-pruned, cpu-auto, and the peers networkit, graphblas and ppscan
baseline: null # speed-ups are against this variant; null takes the first that has a time
tasks: [core-checking] # and count, cluster, triangles

gpus: [1]
balance: [static] # and dynamic
threads: [all] # for CPU variants and peers; all is --cores
ranks: [1] # MPI processes
tree: [null] # for cells with several ranks: the network, such as 4x2; null takes what Slurm tells
alltoall: [auto] # and mpi, optimal, skew, shift, xor
allgather: [auto] # and mpi, ring, bruck, recursive-doubling

eps: 0.2 # eps, mu and a generator's parameters each take one value or a list
mu: 5
together: null # what is measured again beside a new cell: baseline, all or none; null is baseline, on Slurm none
rounds: 5 # fresh processes for each cell; a verdict needs at least 3
repeats: 3 # timed runs in each of them

gpu_memory: null # such as 8G for each GPU; null takes what is free
timeout_s: null # for each round; null grows with the graph
retry: false # true measures again every cell that has no time
ppscan: null # the path of your ppSCAN executable
records: [] # folders of other machines' records, to merge into the report

# For the plots and the LaTeX tables. {NAME: LABEL} chooses, orders and names them; {} takes all.
figures: {width: page, datasets: {}, variants: {}} # or the width of a column

sweep:
  eps: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
  mu: [2, 3, 5, 10]

# The LFR graphs of `scancore run quality`. It also scores every catalogue entry that has a `labels` file.
quality: {n: 5000, k: 20, mixing: [0.3, 0.5, 0.6, 0.7], seed: 1}

# For --profile profiles/slurm. null leaves the choice to the cluster.
slurm:
  account: null
  partition: null
  gpu_partition: null
  qos: null
  constraint: null # the features that every job's node must have
  gpu_constraint: null # in place of that, for GPU jobs
  reservation: null
  exclusive: true # false lets a GPU job share its node; its times are then labelled so
  extra: null # further options of sbatch, such as "--nice=5"
  gres: null # such as gpu or gpu:a100, where the site wants --gres in place of --gpus
  retries: 3 # of a round that fails, each with twice the memory
  mpi: auto # srun's --mpi; auto is pmix for Open MPI, and pmi2 for MPICH and Intel MPI
