"""CUDA kernels, one to a file, and the host code that plans and launches them."""
