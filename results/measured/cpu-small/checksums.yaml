datasets:
  ca-GrQc:
    vertices: 5242
    edges: 14484
    fingerprint: 0328b2eb
    files:
      ca-GrQc.txt:
        bytes: 351704
        sha256: f8ce6e931e068b878044b783da99ef603f566c87bcbce7991cd53720879f1660
  polblogs:
    vertices: 1490
    edges: 16715
    fingerprint: 5c813ab6
    files:
      polblogs.graph:
        bytes: 143808
        sha256: 8f537dfd68120a193821b2c5b34701d0d8d17118c0f219cc575e16b9e95c9893
  tvshow:
    vertices: 3892
    edges: 17239
    fingerprint: 35f3dd3f
    files:
      gemsec_tvshow_edges.csv:
        bytes: 162573
        sha256: 1c419b60787298274e22d1fe7c6e3ea907502f482cf48b4aa09476aba083bc31
  chameleon:
    vertices: 2277
    edges: 31371
    fingerprint: 8661d5bb
    files:
      musae_chameleon_edges.csv:
        bytes: 332440
        sha256: b90d671846530ea7c0f6f6d0e3be98eb512ecd8e9741811940fe4029d991b266
  pubmed:
    vertices: 19717
    edges: 44324
    fingerprint: 6b66cc32
    files:
      pubmed.edges.tsv:
        bytes: 481443
        sha256: bc562730d6a8f0ac852a99477554874c7cb9debe5ff7045c8a88ce93cc0d447f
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
kernels:
  acctricnt-bitmap:
    acc-bitmap:
      bytes: 170360
      sha256: cd7629a0ecfb2a3758dcd99d68f517be8cf47e96730c3a3f9b556203a50181e9
  jaccard-ml:
    jaccard:
      bytes: 18256
      sha256: 4c2468207b27935a0c78aab0f6780da35275c11a39d21c64f932ec4aeafe1d4a
  ppscan-avx2:
    ppscan:
      bytes: 302328
      sha256: 77a02072227a8fdedc84bfde097c0fc63082128d819c14a24eb36f9ca601e20d
