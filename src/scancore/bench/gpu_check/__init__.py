"""`scancore gpu-check`: verify every CUDA kernel, time them, and judge cuda-pivot's targets.

It needs only numpy, numba and numba-cuda, as a GPU host may have little else.
"""
