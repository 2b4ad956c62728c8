datasets:
  barabasi-albert-10m:
    vertices: 500000
    edges: 9999790
    fingerprint: 10d2935b
    files:
      barabasi-albert-10m.csr:
        bytes: 87998848
        sha256: 1a519763d1a9db273b14765ad1aa03327b6b978058866edb7f2c8eeb78112779
  barabasi-albert-100m:
    vertices: 5000000
    edges: 99999790
    fingerprint: e25baadd
    files:
      barabasi-albert-100m.csr:
        bytes: 879999424
        sha256: 3723644d610312e217b81a553d1181b15da9d9a8e7b03522609cfc8a2aaf5d57
  lfr-10m:
    vertices: 500000
    edges: 10001690
    fingerprint: 780538d9
    files:
      lfr-10m.csr:
        bytes: 88014208
        sha256: d1ceb5dca42da621a4ef40fc206fdc4039ac04d1f31170023eed8ba0116bdd91
  lfr-100m:
    vertices: 5000000
    edges: 100016551
    fingerprint: 26d681a2
    files:
      lfr-100m.csr:
        bytes: 880133568
        sha256: f02bcf7f991751b7852cc1447ac5e855187299e8305e71c77a9c9bc8d60adae8
kernels:
  pivot-39e29da:
    released.py:
      bytes: 309
      sha256: 7cb0fb56f041576d5f9d11bcf15d4e331e017940986943e8a3933817c062f8a4
