# `make` builds a pinned environment in .venv and runs the default experiment.

PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
WITH_GPU := slurm,cuda
EXTRAS := $(if $(shell nvidia-smi -L 2>/dev/null | grep ^GPU),$(WITH_GPU),slurm)
INSTALL := $(BIN)/python -m pip install -qq --disable-pip-version-check --constraint envs/constraints.txt
PYTEST := -m pytest -q --numprocesses auto --maxprocesses 8 --dist loadfile
MARKS ?= not slow and not cluster

.PHONY: experiment environment development test test-slow test-cluster coverage lint constraints

experiment: environment
	$(BIN)/scancore run --cores $(CORES)

environment: .venv/installed-$(EXTRAS)
development: .venv/installed-dev

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "scancore needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml envs/constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[$*]'
	touch $@

test: development
	$(BIN)/python $(PYTEST)

test-slow: development
	$(BIN)/python $(PYTEST) -m slow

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
	uv pip compile --quiet --upgrade --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		--output-file envs/constraints.txt pyproject.toml
