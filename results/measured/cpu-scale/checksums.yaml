datasets:
  barabasi-albert-10m:
    vertices: 500000
    edges: 9999790
    fingerprint: 10d2935b
    files:
      original.csr:
        bytes: 87998848
        sha256: a08eb69ef26806a12055ec03aa5cede22c02b9ad0e37dd82c4a2074ddcfb0f27
  barabasi-albert-100m:
    vertices: 5000000
    edges: 99999790
    fingerprint: e25baadd
    files:
      original.csr:
        bytes: 879999424
        sha256: 2e0f6e419efcdbb6f585cafe61ec5ec8f09eb4d88ad39b7fa97bb2dfc0a626c7
kernels: {}
