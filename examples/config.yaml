# One kernel of each kind, beside cpu-pivot. docs/benchmark.md explains the keys. In this folder, run:
#
#   scancore run

kernels:
  my-numba: {python: "numba_kernel.py:count"}
  my-pass: {python: "one_pass_kernel.py:count", params: {block: [32, 128]}}
  my-cuda: {python: "cuda_kernel.py:count", gpu: true}
  my-c:
    command: [./count_triangles, "{graph}", "{output}"]
    build: [cc, -O3, -fopenmp, count_triangles.c, -o, count_triangles]
    format: mtx
    seconds: 'Time: ([\d.]+) s'
    sources: [count_triangles.c]
variants: [cpu-pivot, my-numba, my-pass, my-cuda, my-c]
tasks: [count]

catalogue:
  ba: {generator: barabasi_albert, n: [20000, 80000], m: 16}
datasets: [ba, rmat_tiny] # on the second, the GPU kernels are emulated and checked
orders: [original]
