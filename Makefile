PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: run setup test lint benchmarks lock

# Pass targets and options as in: make ARGS="paper --config trials=200"
run: $(READY)
	$(BIN)/driftsift run $(ARGS)

setup: $(READY)

test: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(READY)
	$(INSTALL) --constraint envs/requirements.txt --editable '.[lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# In an environment of their own, since Evidently cannot be imported beside the locked pandas.
benchmarks: $(READY)
	$(PYTHON) -m venv .venv/peers
	grep -v '^pandas==' envs/requirements.txt > .venv/peers/constraints.txt
	.venv/peers/bin/pip install --quiet --constraint .venv/peers/constraints.txt --editable '.[peers]'
	.venv/peers/bin/python benchmarks/run.py $(ARGS)

# Needs uv.
lock:
	uv pip compile --quiet --universal --upgrade --python-version 3.15 --no-header --no-annotate \
		pyproject.toml --extra test --output-file envs/requirements.txt
	$(PYTHON) scripts/conda_environment.py > envs/environment.yaml

$(READY): envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Python 3.15 or later is needed. Try: make PYTHON=python3.15")'
	$(PYTHON) -m venv --clear .venv
	$(INSTALL) --no-deps --requirement envs/requirements.txt
	$(INSTALL) --no-deps --editable .
	@# As pip does for a wheel, in case Python may not write bytecode when it runs.
	$(BIN)/python -m compileall -q workflow/src
	touch $@
