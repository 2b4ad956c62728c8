report:
  scancore: 0.3.0
  python: 3.11.7
  os: Debian GNU/Linux 12 (bookworm), Linux 6.18.44-fc-v5725
  numpy: 2.4.6
  numba: 0.68.1
  numba-cuda: 0.30.4
  networkit: '11.3'
  suitesparse-graphblas: 9.4.5.0
  mpi4py: 4.1.2
  scancore-commit: a9ec3bda0d3ac9e01c26ff6a55f0c9fd496a64ad
machines:
  AMD EPYC, 24 GiB:
    scancore: 0.3.0
    python: 3.11.7
    os: Debian GNU/Linux 12 (bookworm), Linux 6.18.44-fc-v5725
    numpy: 2.4.6
    numba: 0.68.1
    numba-cuda: 0.30.4
    networkit: '11.3'
    suitesparse-graphblas: 9.4.5.0
    mpi4py: 4.1.2
    scancore-commit: a9ec3bda0d3ac9e01c26ff6a55f0c9fd496a64ad
