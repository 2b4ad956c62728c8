datasets:
  lfr_quick:
    vertices: 25000
    edges: 499910
    fingerprint: 83720a62
    files:
      original.csr:
        bytes: 4399872
        sha256: b4a230d72e494c9bf9788f42ea08f33fcc101c2101654f74f925b92b1e63ae03
  rmat_quick:
    vertices: 16384
    edges: 212965
    fingerprint: a7689155
    files:
      original.csr:
        bytes: 1966400
        sha256: 6ec9779e0736013c06b83c1ec1994e093170fb7ffcdb6be05942bd1ff285c630
  rmat_tiny:
    vertices: 128
    edges: 577
    fingerprint: a614e879
    files:
      original.csr:
        bytes: 7232
        sha256: eed9632253847cdaa83ec4530f95596839284187c197ee6cc264672e0de7f1b7
kernels: {}
