datasets:
  barabasi-albert-10m:
    vertices: 500000
    edges: 9999790
    fingerprint: 10d2935b
    files:
      original.csr:
        bytes: 87998976
        sha256: a54ad32ec9c524c18579b4a94546a0bc8ca921145b3d51047830abcaa66393de
  barabasi-albert-100m:
    vertices: 5000000
    edges: 99999790
    fingerprint: e25baadd
    files:
      original.csr:
        bytes: 879999552
        sha256: 04d87486e3d6b02d1f01f75ec9c2ca4de37211003b46c601b205d16f6b8ab4f8
kernels: {}
