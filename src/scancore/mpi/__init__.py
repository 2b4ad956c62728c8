"""Collectives, and one graph over many ranks. The only importer of mpi4py."""
