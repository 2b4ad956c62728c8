"""Runs the kernels' Python source on the CPU, thread by thread, with real barriers and warp operations."""
