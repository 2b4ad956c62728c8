datasets:
  lfr_quick:
    vertices: 25000
    edges: 499910
    fingerprint: 83720a62
    files:
      original.csr:
        bytes: 4399872
        sha256: a60a3a33bd881083e95865af835138d3fff00bfeec6093b73a69e465f93a7469
  rmat_quick:
    vertices: 16384
    edges: 212965
    fingerprint: a7689155
    files:
      original.csr:
        bytes: 1966400
        sha256: 4705897c2380e9836aff25d35ad6764fd458526ecf0a10df27d70e06fce9321a
  rmat_tiny:
    vertices: 128
    edges: 577
    fingerprint: a614e879
    files:
      original.csr:
        bytes: 7232
        sha256: 112d13d5eaec256c61306fd8529aa024bc86979fcfba95e1b6e5fcecb8c4d94e
kernels: {}
