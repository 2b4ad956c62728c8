datasets:
  n50_m20_1billion_edge:
    vertices: 50000000
    edges: 999999790
    fingerprint: f529937c
    files:
      original.csr:
        bytes: 8800004928
        sha256: 5ae769a2906544d585aca6bd2a653a7c1359600d3108d6e067583de766bec105
kernels: {}
