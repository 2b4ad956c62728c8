datasets:
  actor:
    vertices: 382219
    edges: 15038083
    fingerprint: e8048760
    files:
      actor.csr:
        bytes: 126420696
        sha256: 6502c9ab1da864671d9d0fd17ade10bf954f0c7af14133c16f6b94be6ff1708b
  facebook-x64:
    vertices: 258496
    edges: 5646976
    fingerprint: 748417ab
    files:
      facebook_combined-x64.csr:
        bytes: 49312192
        sha256: bd832f0a2a15823d8adb17d83b95c325e40797dc1de70a9920c4531491d2f5d1
  wiki-Vote-x40:
    vertices: 284600
    edges: 4030480
    fingerprint: 7d8bea55
    files:
      wiki-Vote-x40.csr:
        bytes: 36797888
        sha256: 3c6544fdbd8451065c85d582c359f93aeb5fdec1e206d8cca981c5e888974046
  soc-Slashdot-x12:
    vertices: 986016
    edges: 6050760
    fingerprint: efcc1fbf
    files:
      soc-Slashdot0902-x12.csr:
        bytes: 64182784
        sha256: 80cdcba06edbbefcfbb17c6d31dfa67f8c425b52e9a72fb29af0f010aef1c33f
  hyperbolic:
    vertices: 400000
    edges: 6110145
    fingerprint: 7a205dc9
    files:
      hyperbolic.csr:
        bytes: 55281664
        sha256: 2fd550818076a77aba0bb9b31c596fa92deb2645ba9d1b7373fb610d2cc70a6e
  lfr:
    vertices: 250000
    edges: 5000509
    fingerprint: 9472cb5b
    files:
      original.csr:
        bytes: 44004800
        sha256: 7cd1536b0363e7ed597ef6d08d45682493cc01c31988a62f36bf016c97abf959
  rmat-19:
    vertices: 524288
    edges: 7741431
    fingerprint: cea1f660
    files:
      original.csr:
        bytes: 70320768
        sha256: 376c8b9a404129cb9d6557350c5410216e3b5dd80ec806b6a2f117eb328d64d6
  barabasi-albert:
    vertices: 300000
    edges: 4799864
    fingerprint: 6766e59e
    files:
      original.csr:
        bytes: 43199552
        sha256: 75b07d2c752e8bd96b84e3c70b7347c37cf1ac4d9bbc9ad43f19fea911774a5b
kernels:
  gktc:
    gktc:
      bytes: 361032
      sha256: 0ce9085ab47174371a3feb7339b2a1a8547ae635e2967ff5a60749ababa3af30
  gap:
    gap-tc:
      bytes: 249176
      sha256: c5a887b4b370b3e465fc9802a4347953ba520b53b26f9d61bf849661d4ecd44b
