PYTHON ?= python3
BIN := .venv/bin

.PHONY: run view test test-compiler lint lint-page docs benchmark screenshots

run: .venv/.installed
	$(BIN)/playout analyze connect4 --moves 4453 --seconds 2

view: .venv/.installed
	$(BIN)/playout view

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

# The compiler reads bytecode, which differs between versions. This takes any Python, with a venv of its own.
test-compiler:
	$(PYTHON) -m venv --clear .venv-compiler
	.venv-compiler/bin/python -m pip install --quiet --editable ".[test]"
	.venv-compiler/bin/pytest --numprocesses auto --maxprocesses 8 --dist worksteal tests/compiler tests/engine/test_signature.py

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lint-page: node_modules/.package-lock.json
	npm run --silent check

# Builds the manual into site/. A broken link or a page that the menu lacks is an error.
docs: .venv/.installed-docs
	$(BIN)/python scripts/stage_manual.py
	$(BIN)/zensical build --clean --strict

screenshots: .venv/.installed-dev
	$(BIN)/python scripts/screenshots.py
	$(BIN)/python scripts/chart.py

benchmark: .venv/.installed-benchmark
	$(BIN)/python -m benchmarks

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
