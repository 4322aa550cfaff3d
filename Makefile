PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# A strict editable install links each file, so it is redone when files come or go.
SOURCES := $(shell find analyzer frontend rules -type f -not -path '*/__pycache__/*' | sort | cksum | cut -d' ' -f1)
INSTALLED := $(VENV)/installed-$(SOURCES)
INSTALL := PYTHONWARNINGS=ignore $(BIN)/pip install --quiet --config-settings editable_mode=strict

.PHONY: setup demo test lint oracle differential fuzz bench clean

setup: $(INSTALLED)

$(VENV)/dependencies: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --upgrade pip setuptools
	$(INSTALL) --editable '.[dev]'
	@touch $@

$(INSTALLED): $(VENV)/dependencies
	@rm -f $(VENV)/installed-*
	$(INSTALL) --no-deps --no-build-isolation --editable .
	@touch $@

demo: setup
	$(BIN)/whycopy explain fixtures/running-sum.mlir
	$(BIN)/whycopy fold --diff fixtures/running-sum.mlir
	$(BIN)/whycopy fold fixtures/running-sum.mlir | $(BIN)/whycopy analyze -

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# These take minutes. docs/development.md says which compilers each needs.
oracle differential fuzz: setup
	$(BIN)/python -m bench.$@

clean:
	rm -rf $(VENV) build *.egg-info
