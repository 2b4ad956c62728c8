datasets:
  n12dot5_m80_1billion_edge:
    vertices: 12500000
    edges: 999996760
    fingerprint: 34eb4e50
    files:
      original.csr:
        bytes: 8199980352
        sha256: f016531945617adaed14dd4a0cb93438979695a07c42de17d2374a6237d02378
  n16dot7_m60_1billion_edge:
    vertices: 16700000
    edges: 1001998170
    fingerprint: 8e10a1a8
    files:
      original.csr:
        bytes: 8283191808
        sha256: e113175def3449c6dbbd4b5b50d129675ed5d6ab76a509c4f18f5a0adeb03ae2
  n25_m40_1billion_edge:
    vertices: 25000000
    edges: 999999180
    fingerprint: 7ecfe093
    files:
      original.csr:
        bytes: 8399999936
        sha256: 4a805218aa11f96596e33c3c6d5b1d34ad6f61b81f7be0fc0281aaa7d7712b01
  n50_m20_1billion_edge:
    vertices: 50000000
    edges: 999999790
    fingerprint: f529937c
    files:
      original.csr:
        bytes: 8800005056
        sha256: 71788c5e5e212d547a656a5f49bb75975377421a99072bd210a02543291efcdd
kernels: {}
