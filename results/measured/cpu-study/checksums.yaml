datasets:
  ca-GrQc:
    vertices: 5242
    edges: 14484
    fingerprint: 0328b2eb
    files:
      ca-GrQc.txt:
        bytes: 351704
        sha256: f8ce6e931e068b878044b783da99ef603f566c87bcbce7991cd53720879f1660
  as-caida:
    vertices: 8020
    edges: 18203
    fingerprint: dfc0cc29
    files:
      as-caida20070917.txt:
        bytes: 480595
        sha256: 0d6d29220cf8be0a84f7d3246abfc57a6f6aa8dc4d95559214438a6e9f89c1bd
  facebook:
    vertices: 4039
    edges: 88234
    fingerprint: 921b9750
    files:
      facebook_combined.txt.gz:
        bytes: 218575
        sha256: 7cc432d08910b3a940ce90f7da94c13aaf048b04724eafcdf3050b28acc49daf
  wiki-Vote:
    vertices: 7115
    edges: 100762
    fingerprint: e7b5a991
    files:
      wiki-Vote.txt:
        bytes: 1095061
        sha256: d2afbedf262126f820c6b3dd9f39a6d68e6f5ea839c0508297032ca77578b28a
  email-Enron:
    vertices: 36692
    edges: 183831
    fingerprint: 61f28057
    files:
      email-Enron.txt.gz:
        bytes: 1054970
        sha256: e4611471ed181699b36e2aafc313e077fb25d16ed67ec5a81591eb8d8b40a5bc
  soc-Slashdot:
    vertices: 82168
    edges: 504230
    fingerprint: 119922d1
    files:
      soc-Slashdot0902.txt.gz:
        bytes: 3246522
        sha256: 65072f0a2d98a444967bf3b8379a87e03292f2f9f8924f4fe470ddd047c95553
  cnr-2000:
    vertices: 325557
    edges: 2738969
    fingerprint: 36e07909
    files:
      cnr-2000.graph:
        bytes: 1164848
        sha256: ea2b11787a3baca4533bdbe9124720c7fed2c698ba8ce289c7c1a84fae4986fa
      cnr-2000.properties:
        bytes: 982
        sha256: 0852d952c16abcef0f838747b820a669703be5b53d78977185aaa9fa9877a946
  actor:
    vertices: 382219
    edges: 15038083
    fingerprint: e8048760
    files:
      actor.csr:
        bytes: 126420696
        sha256: b546a716914e1928b2ab3ba4aeeb2843ca8085be91b3ddc2cf3943213a9b7517
  lfr:
    vertices: 250000
    edges: 5000509
    fingerprint: 9472cb5b
    files:
      original.csr:
        bytes: 44004672
        sha256: 4ea3df969edba71a96adb1551538630c89154136ef0b86b4cbde8c028c6acc0a
  rmat:
    vertices: 262144
    edges: 3805791
    fingerprint: 2905636a
    files:
      original.csr:
        bytes: 34641216
        sha256: 4aa8052f1d7dccaab7b3c4138ef4e9aa3009267706f0ad2f9863030941719c93
  barabasi-albert:
    vertices: 300000
    edges: 4799864
    fingerprint: 6766e59e
    files:
      original.csr:
        bytes: 43199424
        sha256: 4f675cfd3357de2bddea8006badadee7dc9bb10ad85a34e89e1b28510164a83b
kernels:
  acctricnt-bitmap:
    acc-bitmap:
      bytes: 184200
      sha256: 509e0dae00d415c6a14e4d2b05f35255e0930df4410b5903f094e5e7b1cc4c09
  acctricnt-bitmap-deg:
    acc-bitmap:
      bytes: 184200
      sha256: 509e0dae00d415c6a14e4d2b05f35255e0930df4410b5903f094e5e7b1cc4c09
  acctricnt-forward-deg:
    acc-forward:
      bytes: 192624
      sha256: 676ee28e538008f8342167559485f81daa849fb7a92008bd4d48c92869b5a0c4
  jaccard-ml:
    jaccard_ml.py:
      bytes: 1016
      sha256: 0ec94d971da4876f9d4e56a9608419b07bc39322694b5d9c29b04dfe6246114f
    peers/jaccard:
      bytes: 316064
      sha256: 361863547e9ae2ab2801af7883a5aeeeed2e0d15094681e236ffe551941b5f0a
    elsewhere/python3:
      bytes: 17584
      sha256: f1ee188b790e43cac8701a497db3c780abc4557ec9c5f55b0d11a49de3958347
  ppscan-avx2:
    ppscan:
      bytes: 306416
      sha256: f2fb4212fec257eb62caaf383b38432fc25b9b48b9f1e2eefac269226622dbdb
