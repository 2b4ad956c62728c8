datasets:
  n50_m20_1billion_edge:
    vertices: 50000000
    edges: 999999790
    fingerprint: f529937c
    files:
      original.csr:
        bytes: 8800004928
        sha256: df7e701b810fc6490ba3266d197c26b6071b602055be66b567a32e3e3846df2b
kernels: {}
