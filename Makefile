# Every target sets up what it needs in .venv. Only Python 3.11 or later and make are assumed.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# Tests and benchmarks start many processes, which should not each compile the source.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint agents bench faults study

demo: .venv/installed
	@sh examples/demo.sh

test: .venv/installed
	"$(BIN)/pytest" -n auto --timeout 900

lint: .venv/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# The real Claude Code, Codex, Gemini CLI and OpenHands SDK, offline. One: make agents AGENT=codex
agents: .venv/installed
	"$(BIN)/pytest" tests/hosts/real_agents.py -k "$(AGENT)"

# Some rows only: make bench ONLY=append
bench: .venv/peers
	@mkdir -p build
	"$(BIN)/pytest" bench/speed -k "$(ONLY)" --benchmark-json build/speed.json
	@"$(BIN)/python" bench/speed/figures.py build/speed.json build/speed.svg

study: .venv/installed
	@"$(BIN)/python" bench/study

faults: .venv/installed
	FULL_SIZE=1 "$(BIN)/pytest" tests/faults

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --editable '.[dev]'
	@touch $@

.venv/peers: .venv/installed
	"$(BIN)/python" -m pip install --quiet --editable '.[bench]'
	@touch $@
