PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: docs test lint tools

test: lint tools
	$(BIN)/pytest -q -rfEs -n auto

tools: $(VENV)/installed
	sh tests/install-tools.sh $(VENV)

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

docs: $(VENV)/installed
	$(BIN)/memtend explain --markdown > docs/rules.md

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
