"""From counts to SCAN: cores, clusters, roles and sweeps."""
