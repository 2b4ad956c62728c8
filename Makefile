# `make` builds a pinned environment in .venv and runs the default experiment.

PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
# CUDA 13 needs driver 580, and drops the cards before compute capability 7.5. A driver that does not know
# the field compute_cap is old too. Without a card, this is empty.
CUDA := $(shell nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null | awk -F, \
	'/^[0-9]+\.|compute_cap/ { cards++; old += $$1 + 0 < 580 || $$2 + 0 < 7.5 } END { if (cards) print old ? "cuda12" : "cuda13" }')
COMMA := ,
EXTRAS := slurm$(addprefix $(COMMA),$(CUDA))
INSTALL := $(BIN)/python -m pip install -qq --disable-pip-version-check --constraint envs/constraints.txt
PINS := uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
CUDA_PINS := '^(cuda-bindings|cuda-toolkit|nvidia-)'
PYTEST := -m pytest -q --numprocesses auto --maxprocesses 8 --dist loadfile
OPEN_MPI ?= /usr/bin/mpiexec.openmpi
MARKS ?= not slow and not cluster
RECORDS ?= results/gpu-check

.PHONY: experiment compiled gpu-check environment development test test-slow test-open-mpi test-cluster coverage lint constraints

experiment: compiled
	$(BIN)/scancore run --cores $(CORES)

# Run the README's examples in a scratch folder, so that their machine code is cached.
compiled: environment
	scratch=$$(mktemp -d) && trap 'rm -r "$$scratch"' EXIT && cd "$$scratch" && PATH='$(CURDIR)/$(BIN)':$$PATH && \
	printf '1 2\n2 3\n1 3\n' > graph.txt && \
	sed -n '/^```sh$$/,/^```$$/{/```/!p}' '$(CURDIR)/README.md' | sh -e > /dev/null && \
	sed -n '/^```python$$/,/^```$$/{/```/!p}' '$(CURDIR)/README.md' | python > /dev/null

# A first run on a card. It installs nothing, and packs the records and the log whatever the outcome.
gpu-check: SHELL := bash
gpu-check: PYTHON := $(firstword $(wildcard $(BIN)/python) $(PYTHON))
gpu-check:
	mkdir -p '$(RECORDS)'
	set -o pipefail; PYTHONPATH="src$${PYTHONPATH:+:$$PYTHONPATH}" $(PYTHON) -m scancore gpu-check --resume \
		-o '$(RECORDS)' $(OPTIONS) 2>&1 | tee -ai '$(RECORDS)/gpu-check.log'; status=$$?; \
	tar -czf '$(RECORDS:/=).tar.gz' -C '$(RECORDS)' . && echo 'The archive is $(RECORDS:/=).tar.gz' && exit $$status

environment: .venv/installed-$(EXTRAS)
development: .venv/installed-dev

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "scancore needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml $(wildcard envs/*.txt) | $(BIN)/python
	$(INSTALL) --constraint envs/$(or $(findstring cuda13,$*),cuda12).txt --editable '.[$*]'
	touch $@

test: development
	$(BIN)/python $(PYTEST)

test-slow: development
	$(BIN)/python $(PYTEST) -m slow

test-open-mpi: development
	SCANCORE_TEST_OPEN_MPI=$(OPEN_MPI) $(BIN)/python -m pytest -q -m 'not cluster' tests/mpi

test-cluster: development
	tests/cluster/slurm.sh $(BIN)/python -m pytest -q -m cluster

# MARKS='not cluster' takes in the slow tests too. The files left out run GPU kernels, and crawl when traced.
coverage: development
	$(BIN)/coverage erase
	$(BIN)/coverage run $(PYTEST) -m '$(MARKS)' $(foreach name,variants compiled gpu_check,--ignore tests/cuda/test_$(name).py)
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

lint: development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/scancore run --lint

# Pin the newest versions that suit every supported Python. Needs uv.
constraints:
	$(PINS) --extra dev | grep -Ev $(CUDA_PINS) > envs/constraints.txt
	$(PINS) --extra cuda12 | grep -E $(CUDA_PINS) > envs/cuda12.txt
	$(PINS) --extra cuda13 | grep -E $(CUDA_PINS) > envs/cuda13.txt
