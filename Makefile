# Every target sets up what it needs in .venv. Only Python 3.11 or later and make are assumed.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# Tests and benchmarks start many processes, which should not each compile the source.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench faults

demo: .venv/installed
	@sh examples/demo.sh

test: .venv/installed
	"$(BIN)/pytest" -n auto --timeout 900

lint: .venv/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

bench: .venv/installed
	"$(BIN)/pytest" bench

faults: .venv/installed
	FULL_SIZE=1 "$(BIN)/pytest" tests/faults

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --editable '.[dev]'
	@touch $@
