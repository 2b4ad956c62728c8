# Five published datasets of up to 150 million edges, for 16 GB of memory and one GPU or none.
#   scancore run --configfile workflow/configs/workstation.yaml
datasets:
  - snap_pokec
  - snap_livejournal
  - snap_orkut
  - webgraph_uk
  - lfr_graphs/n2400000_k100_C0dot3_Bin
orders: [original, rev_deg]
gpus: [1]
