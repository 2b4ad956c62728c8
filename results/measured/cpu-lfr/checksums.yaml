datasets:
  lfr_graphs/n2400000_k100_C0dot3_Bin:
    vertices: 2400000
    edges: 120019496
    fingerprint: aad52563
    files:
      original.csr:
        bytes: 998557312
        sha256: 9438c803b1c7190df4aad9599b2cb04f1677b1d249f09f9e2753d5c2f23d2e14
  lfr_graphs/n3000000_k80_C0dot3_Bin:
    vertices: 3000000
    edges: 120019431
    fingerprint: fa2a757e
    files:
      original.csr:
        bytes: 1008156800
        sha256: 071cfd604b96fca6e2e1b27d17157924335a6e8496ecc0147b083c6a6f5d45f7
  lfr_graphs/n4000000_k60_C0dot1_Bin:
    vertices: 4000000
    edges: 120020118
    fingerprint: f59e6ba2
    files:
      original.csr:
        bytes: 1024162304
        sha256: bd244250c6da426ea7a0a78d6396be4e6c1265aa5b7731a4cce7af09c5f6684d
  lfr_graphs/n4000000_k60_C0dot3_Bin:
    vertices: 4000000
    edges: 120020136
    fingerprint: 7da4b8e7
    files:
      original.csr:
        bytes: 1024162432
        sha256: f08570dcb429006847a94c6563d4802aa4244ca5e99db74655600efcf56c9d44
  lfr_graphs/n6000000_k40_C0dot3_Bin:
    vertices: 6000000
    edges: 120020427
    fingerprint: d18a7900
    files:
      original.csr:
        bytes: 1056164864
        sha256: aaebc4ef8ec309645b14807f481c3e32edf2a9a642617e035d9f690ec9edf019
kernels: {}
