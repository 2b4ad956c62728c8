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
  scancore-commit: f5cee4dcfdc0ff98c693c73c52eac806db7f92b0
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
    scancore-commit: f5cee4dcfdc0ff98c693c73c52eac806db7f92b0
