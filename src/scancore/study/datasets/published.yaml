# The 18 datasets of Che, Lai, Sun, Luo and Wang, "Accelerating All-Edge Common Neighbor Counting on Three
# Processors" (ICPP 2019), under the names of their timing tables. See docs/datasets.md.
#
# forward_arcs_only is the authors' cleaning: keep the arcs with source < target, and drop the others.
# Their own pages disagree on the sizes that it gives, so a different count there is only a warning.

# Stanford Network Analysis Project
snap_pokec:
  url: https://snap.stanford.edu/data/soc-pokec-relationships.txt.gz
  forward_arcs_only: true
  vertices: 1632803
  edges: 15141433
snap_livejournal:
  url: https://snap.stanford.edu/data/bigdata/communities/com-lj.ungraph.txt.gz
  vertices: 3997962
  edges: 34681189
  triangles: 177820130
snap_orkut:
  url: https://snap.stanford.edu/data/bigdata/communities/com-orkut.ungraph.txt.gz
  vertices: 3072441
  edges: 117185083
  triangles: 627584181
snap_friendster:
  url: https://snap.stanford.edu/data/bigdata/communities/com-friendster.ungraph.txt.gz
  vertices: 65608366
  edges: 1806067135
  triangles: 4173724142

# Laboratory for Web Algorithmics, University of Milan
webgraph_it:
  url: http://data.law.di.unimi.it/webdata/it-2004/it-2004.graph
  format: bvgraph
  forward_arcs_only: true
  vertices: 41291594
  edges: 583044292
  triangles: 24382942061
webgraph_uk:
  url: http://data.law.di.unimi.it/webdata/uk-2002/uk-2002.graph
  format: bvgraph
  forward_arcs_only: true
  vertices: 18520486
  edges: 150568277
  triangles: 2219257972
webgraph_eu:  # which crawl it was is inferred from the vertex count
  url: http://data.law.di.unimi.it/webdata/eu-2015-host/eu-2015-host.graph
  format: bvgraph
  forward_arcs_only: true
  vertices: 11264052
  edges: 191414391
  triangles: 340972167210
webgraph_twitter:
  url: http://data.law.di.unimi.it/webdata/twitter-2010/twitter-2010.graph
  format: bvgraph
  forward_arcs_only: true
  vertices: 41652230
  edges: 684500375
  triangles: 23871588549
webgraph_webbase:
  url: http://data.law.di.unimi.it/webdata/webbase-2001/webbase-2001.graph
  format: bvgraph
  forward_arcs_only: true
  vertices: 118142155
  edges: 525013368
  triangles: 6931658967

# The seeds were not published: these are graphs of the same model, not the same graphs.
n12dot5_m80_1billion_edge: {generator: barabasi_albert, n: 12500000, m: 80, seed: 1}
n16dot7_m60_1billion_edge: {generator: barabasi_albert, n: 16700000, m: 60, seed: 1}
n25_m40_1billion_edge: {generator: barabasi_albert, n: 25000000, m: 40, seed: 1}
n50_m20_1billion_edge: {generator: barabasi_albert, n: 50000000, m: 20, seed: 1}
lfr_graphs/n2400000_k100_C0dot3_Bin: {generator: lfr, n: 2400000, k: 100, clustering: 0.3, seed: 1}
lfr_graphs/n3000000_k80_C0dot3_Bin: {generator: lfr, n: 3000000, k: 80, clustering: 0.3, seed: 1}
lfr_graphs/n4000000_k60_C0dot1_Bin: {generator: lfr, n: 4000000, k: 60, clustering: 0.1, seed: 1}
lfr_graphs/n4000000_k60_C0dot3_Bin: {generator: lfr, n: 4000000, k: 60, clustering: 0.3, seed: 1}
lfr_graphs/n6000000_k40_C0dot3_Bin: {generator: lfr, n: 6000000, k: 40, clustering: 0.3, seed: 1}
