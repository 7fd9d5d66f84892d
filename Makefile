PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: accuracy docs test lint tools demo

test: lint tools
	$(BIN)/pytest -q -rfEs -n auto

tools: $(VENV)/installed
	sh tests/install-tools.sh $(VENV)

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# The package as it installs, since a checkout may lack the two symlinks.
	@rm -rf build/lint && mkdir -p build/lint && cp -R memtend pyproject.toml build/lint
	@rm -rf build/lint/memtend/checks build/lint/memtend/hooks && cp -R checks hooks build/lint/memtend
	cd build/lint && "$(abspath $(BIN))/mypy" --cache-dir ../../.mypy_cache
	cd build/lint && "$(abspath $(BIN))/lint-imports" --no-logo

docs: $(VENV)/installed
	$(BIN)/memtend explain --markdown > docs/rules.md
	cp -R memtend/agents/data/skills plugin
	$(BIN)/python -m tests.manual_sessions

# Clones the public stores, so it needs the network once.
CLONES ?= build/clones
accuracy: $(VENV)/installed
	$(BIN)/python -m benchmarks.accuracy $(CLONES)

demo: $(VENV)/runnable
	@$(BIN)/python examples/demo.py

# The demo needs none of the development tools.
$(VENV)/runnable: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
