datasets:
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
        bytes: 44004672
        sha256: 7dc71e46a80d9cca6a20753b280930712f42239686febc771f5034f61d45738a
  rmat:
    vertices: 262144
    edges: 3805791
    fingerprint: 2905636a
    files:
      original.csr:
        bytes: 34641216
        sha256: 17749a116b69180c0eb92e56d6953c4215d1d9b4a3e3cbe245f4e4c3fd6907e3
  barabasi-albert:
    vertices: 300000
    edges: 4799864
    fingerprint: 6766e59e
    files:
      original.csr:
        bytes: 43199424
        sha256: ac0f7fa3996e5892125148fb0acf03c7e0eae5e8853fe8c508ca097d05ec95a1
  dense:
    vertices: 4000
    edges: 939558
    fingerprint: 6dd3653e
    files:
      original.csr:
        bytes: 7580992
        sha256: dc916beeea4b2f47f13c09f1302e0f5c2282197e47f84af2df19a24c6c5caae6
kernels:
  acctricnt-bitmap:
    acc-bitmap:
      bytes: 170360
      sha256: 4a7da48ab9e460ceeeb924bf7ffd87cd63b14057fced96a95c1146f7e3ea397e
  jaccard-ml:
    jaccard:
      bytes: 22632
      sha256: 00c28526ef6a51fba96307464774a517675a4c815ce7f9ecf2c5c98831969ba2
  ppscan-avx2:
    ppscan:
      bytes: 302088
      sha256: 73db13eacb7a951c9a6f7b158f1c7554ea1f6e3fc2dda2c0ae83585377f9d9d2
