report:
  scancore: 0.2.0
  python: 3.11.7
  os: Debian GNU/Linux 12 (bookworm), Linux 7.3.0-fc-v793
  numpy: 2.4.6
  numba: 0.68.1
  numba-cuda: 0.30.4
  networkit: '11.3'
  suitesparse-graphblas: 9.4.5.0
  mpi4py: 4.1.2
  scancore-commit: f2d9003516be68f67035792a59b206cb254fdfac-dirty
machines:
  AMD EPYC, 24 GiB:
    scancore: 0.2.0
    python: 3.11.7
    os: Debian GNU/Linux 12 (bookworm), Linux 7.3.0-fc-v793
    numpy: 2.4.6
    numba: 0.68.1
    numba-cuda: 0.30.4
    networkit: '11.3'
    suitesparse-graphblas: 9.4.5.0
    mpi4py: 4.1.2
    scancore-commit: f2d9003516be68f67035792a59b206cb254fdfac-dirty
