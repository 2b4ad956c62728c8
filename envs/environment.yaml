# conda env create -f envs/environment.yaml && conda activate scancore
# For GPUs, then: pip install -c envs/constraints.txt -c envs/cuda12.txt ".[cuda12]", or the same with cuda13
name: scancore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.14
  - pip
  - mpich
  - pip:
      - --constraint constraints.txt
      - ..[mpi,peers,slurm]
