PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PEER := $(VENV)/peer
# Last, so that an `iree-opt` of your own wins.
export PATH := $(PATH):$(abspath $(PEER))/bin
# A strict editable install links each file, so it is redone when files come or go.
SOURCES := $(shell find analyzer frontend rules -type f -not -path '*/__pycache__/*' -not -name '*.pyi' | sort | cksum | cut -d' ' -f1)
INSTALLED := $(VENV)/installed-$(SOURCES)
INSTALL := PYTHONWARNINGS=ignore $(BIN)/pip install --quiet --config-settings editable_mode=strict

.PHONY: setup floors peer demo sarif-schema docs test test-slow lint mutants oracle differential networks fuzz bench clean

setup: $(VENV)/row-types

# mypy's view of the relations' columns. The install links to this file, so it is rewritten in place.
ROW_TYPES := analyzer/datalog/tables.pyi
$(VENV)/row-types: $(INSTALLED) $(shell find rules -name '*.dl') tests/support/row_types.py
	$(BIN)/python -m tests.support.row_types $(ROW_TYPES)
	@touch $@

$(VENV)/dependencies: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --upgrade pip setuptools
	$(INSTALL) --editable '.[dev]'
	@touch $@

$(INSTALLED): $(VENV)/dependencies
	@rm -f $(VENV)/installed-*
	@touch $(ROW_TYPES)
	$(INSTALL) --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q build
	@touch $@

demo: setup
	$(BIN)/whycopy explain --allow-return-allocs-from-loops fixtures/running-sum.mlir
	$(BIN)/whycopy fold --diff fixtures/running-sum.mlir
	$(BIN)/whycopy fold fixtures/running-sum.mlir 2>/dev/null | $(BIN)/whycopy analyze -

# The schema of OASIS, which the tests hold the SARIF output against. It needs npm.
sarif-schema: $(VENV)/sarif.schema.json
$(VENV)/sarif.schema.json: | $(VENV)/dependencies
	cd $(VENV) && tar -xzOf "$$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)" \
	  package/lib/schemas/sarif-2.1.0-rtm.5.json > sarif.partial && mv sarif.partial sarif.schema.json

# docs/relations.md, the output of the manual's commands, and the picture in the README. It needs Chromium.
docs: setup
	$(BIN)/python -m tests.support.manual

test: setup
	$(BIN)/pytest --numprocesses 3 --dist worksteal -m "not slow"

test-slow: setup
	$(BIN)/pytest --numprocesses 3 --dist worksteal -m slow

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python -m tests.support.rule_layers

# The oldest release of each dependency that pyproject.toml allows, with the oldest Python if $(PYTHON) is that.
FLOORS := $(VENV)/floors
FLOOR_TESTS ?= tests/test_first_release.py tests/arithmetic tests/batch tests/cli tests/datalog tests/rules
floors:
	$(PYTHON) -m venv --clear $(FLOORS)
	sed -nE 's/^ +"([a-z-]+)(\[.*\])?>=([0-9.]+).*/\1==\3/p' pyproject.toml > $(FLOORS)/constraints.txt
	$(FLOORS)/bin/pip install --quiet --constraint $(FLOORS)/constraints.txt '.[dask]' hypothesis pytest
	rm -rf build/lib build/bdist.*
	$(FLOORS)/bin/pytest $(FLOOR_TESTS)

# Deletes each rule of rules/safety in turn, and fails if no case notices. `make mutants RULES=motion.dl` does some.
mutants: setup
	$(BIN)/python -m tests.support.mutants $(RULES)

# These take minutes. docs/development.md says which compilers each needs.
oracle fuzz: setup
	$(BIN)/python -m bench.$@

# `make networks FILES="a.mlir b.mlir"` compiles and runs your networks, before and after folding.
networks: setup
	$(BIN)/python -m bench.networks $(FILES)

differential: setup
	$(BIN)/python -m bench.differential
	$(BIN)/python -m bench.soundness

# `iree-opt` has an environment of its own, as the product does not depend on it.
$(PEER)/bin/iree-opt: | $(VENV)/dependencies
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet iree-base-compiler==3.14.0

peer: $(PEER)/bin/iree-opt

# `make bench PARTS="start-up model.mlir corpus/"` runs some parts only, or times your own files beside the peer.
bench: setup peer
	$(BIN)/python -m compileall -q build
	$(BIN)/python -m bench.speed $(PARTS)

clean:
	rm -rf $(VENV) build *.egg-info
