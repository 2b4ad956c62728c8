"""The CSR graph, its on-disk store, reordering and generators."""
