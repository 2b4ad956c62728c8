# The published table on one card, as cheaply as verdicts allow: 216 cells, in about 32 hours at the published speed.
#   scancore run --configfile workflow/configs/reproduce.yaml
datasets:
  - snap_pokec
  - snap_livejournal
  - snap_orkut
  - snap_friendster
  - webgraph_it
  - webgraph_uk
  - webgraph_eu
  - webgraph_twitter
  - webgraph_webbase
  - n12dot5_m80_1billion_edge
  - n16dot7_m60_1billion_edge
  - n25_m40_1billion_edge
  - n50_m20_1billion_edge
  - lfr_graphs/n2400000_k100_C0dot3_Bin
  - lfr_graphs/n3000000_k80_C0dot3_Bin
  - lfr_graphs/n4000000_k60_C0dot1_Bin
  - lfr_graphs/n4000000_k60_C0dot3_Bin
  - lfr_graphs/n6000000_k40_C0dot3_Bin
orders: [original, rev_deg]
variants: # add cuda-pivot to set it against them
  - cuda-bitmap-warp-per-vertex
  - cuda-hybrid-kernels
  - cuda-baseline-hybrid
  - cuda-4-8
  - cuda-2-16
  - cuda-1-32
gpus: [1]
balance: [static]
eps: 0.2
mu: 5
rounds: 3
repeats: 1
