"""One graph over many processes, and topology-aware collectives. The only importer of mpi4py."""
