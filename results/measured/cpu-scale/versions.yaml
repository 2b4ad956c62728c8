report:
  scancore: 0.1.0
  python: 3.11.7
  numpy: 2.4.6
  numba: 0.68.1
  numba-cuda: 0.30.4
  networkit: '11.3'
  suitesparse-graphblas: 9.4.5.0
  mpi4py: 4.1.2
machines:
  Intel(R) Xeon(R) Processor @ 2.60GHz, 24 GiB:
    scancore: 0.1.0
    python: 3.11.7
    numpy: 2.4.6
    numba: 0.68.1
    numba-cuda: 0.30.4
    networkit: '11.3'
    suitesparse-graphblas: 9.4.5.0
    mpi4py: 4.1.2
