"""The CPU kernels, each in a file or a package of its own."""
