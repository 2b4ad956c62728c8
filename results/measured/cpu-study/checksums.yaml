datasets:
  ca-GrQc:
    vertices: 5242
    edges: 14484
    fingerprint: 0328b2eb
    files:
      ca-GrQc.txt:
        bytes: 351704
        sha256: f8ce6e931e068b878044b783da99ef603f566c87bcbce7991cd53720879f1660
  email-Enron:
    vertices: 36692
    edges: 183831
    fingerprint: 61f28057
    files:
      email-Enron.txt.gz:
        bytes: 1054970
        sha256: e4611471ed181699b36e2aafc313e077fb25d16ed67ec5a81591eb8d8b40a5bc
  cnr-2000-x2:
    vertices: 651114
    edges: 5477938
    fingerprint: b321cfc7
    files:
      cnr-2000-x2.csr:
        bytes: 54241808
        sha256: 7a7241b552fb64a3390a34b0c9731a5fdd7b688305bb32b753783eccdf6677d2
  facebook-x64:
    vertices: 258496
    edges: 5646976
    fingerprint: 748417ab
    files:
      facebook_combined-x64.csr:
        bytes: 49312192
        sha256: cdf22432e1a9a75c04b48b7e8300af1cb2d4a35647b90166058ef1f842f0a7bc
  wiki-Vote-x40:
    vertices: 284600
    edges: 4030480
    fingerprint: 7d8bea55
    files:
      wiki-Vote-x40.csr:
        bytes: 36797888
        sha256: 2654931771efb07f87e57dbb92fa550d0abdd014feb3a72d7db5e909d436655f
  soc-Slashdot-x12:
    vertices: 986016
    edges: 6050760
    fingerprint: efcc1fbf
    files:
      soc-Slashdot0902-x12.csr:
        bytes: 64182784
        sha256: 47439d81bb60f444951a121786c0c9dc973892afc7a9a573e63ac1e3a398424c
  hyperbolic:
    vertices: 400000
    edges: 6110145
    fingerprint: 7a205dc9
    files:
      hyperbolic.csr:
        bytes: 55281664
        sha256: 721df3219f3cc1fb678f911224153a65bda2801f365feb206066a4d87a28c90b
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
      sha256: e3cac7824f23dbd7c83c9b553eac4ad153298245c3fdc86f6605d6481a64c150
  acctricnt-bitmap-deg:
    acc-bitmap:
      bytes: 184200
      sha256: e3cac7824f23dbd7c83c9b553eac4ad153298245c3fdc86f6605d6481a64c150
  acctricnt-forward-deg:
    acc-forward:
      bytes: 192624
      sha256: a9f37edf595ea2bb9771f474327f0542b0d085d693e0e3d351b7c2ac7a3d3acc
  jaccard-ml:
    jaccard_ml.py:
      bytes: 1016
      sha256: 0ec94d971da4876f9d4e56a9608419b07bc39322694b5d9c29b04dfe6246114f
    peers/jaccard:
      bytes: 315448
      sha256: cd3d466f44f29edb3166a41edb270c442a11bd272f926a05bf7fe995ff2f5cf4
    elsewhere/python3:
      bytes: 17584
      sha256: f1ee188b790e43cac8701a497db3c780abc4557ec9c5f55b0d11a49de3958347
  ppscan-avx2:
    ppscan:
      bytes: 302496
      sha256: 96247dd23bca06e0cca8d17064c34a23ac914d6602bc70c67ff3610c6eb1be66
  pivot-39e29da:
    released.py:
      bytes: 309
      sha256: 7cb0fb56f041576d5f9d11bcf15d4e331e017940986943e8a3933817c062f8a4
