"""CPU kernels, one to a file."""
