PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
DEMO := --container ./.demo

.PHONY: demo bundle plugin test lint test-outside docs versions clean

demo: .venv/installed-light
	$(BIN)/wire ingest fixtures/handbook/docs $(DEMO)
	$(BIN)/wire search "How often must I change my password?" --limit 2 $(DEMO)
	$(BIN)/wire navigate docs/people/time-off-policy.md --type contradicts $(DEMO)

# dist/wire-server.mcpb for Claude Desktop, and dist/plugin for Claude Code.
bundle plugin: .venv/installed-light
	$(BIN)/python packaging/bundles.py $@ dist

test: .venv/installed-dev
	$(BIN)/wire models default fast
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict light packaging
	$(BIN)/lint-imports --no-cache --no-logo

# Tests against other programs: see docs/development.md.
test-outside: .venv/installed-dev
	$(BIN)/python -m pytest tests/outside

docs: .venv/installed-dev
	$(BIN)/python -m tests.reference

# Records what each stage makes of the fixtures, once its version has been raised.
versions: .venv/installed-dev
	$(BIN)/python -m tests.ingest.outputs

clean:
	rm -rf .venv .demo build dist light/*.egg-info *.egg-info

.venv/installed-light: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable ./light build
	touch $@

# On Linux, PyPI's torch brings gigabytes of CUDA, so its makers' CPU build is tried first.
.venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --no-deps --retries 0 --timeout 10 --index-url https://download.pytorch.org/whl/cpu torch 2>/dev/null || true
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/installed-light
