report:
  scancore: 0.3.0
  python: 3.11.7
  os: Debian GNU/Linux 12 (bookworm), Linux 7.3.0-fc-v793
  numpy: 2.4.6
  numba: 0.68.1
  numba-cuda: 0.30.4
  networkit: '11.3'
  suitesparse-graphblas: 9.4.5.0
  mpi4py: 4.1.2
  scancore-commit: fdc180d1b1e79802cd04b638c34e9e49eeab6b33
machines:
  AMD EPYC, 24 GiB:
    scancore: 0.3.0
    python: 3.11.7
    os: Debian GNU/Linux 12 (bookworm), Linux 7.3.0-fc-v793
    numpy: 2.4.6
    numba: 0.68.1
    numba-cuda: 0.30.4
    networkit: '11.3'
    suitesparse-graphblas: 9.4.5.0
    mpi4py: 4.1.2
    scancore-commit: fdc180d1b1e79802cd04b638c34e9e49eeab6b33
