PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.txt

.PHONY: serve check test test-full lint programs

serve: .venv/.book
	$(BIN)/nncourse serve --port $(PORT)

check: programs
	$(BIN)/pytest tests/test_any_course.py

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-full: lint
	bash tests/install_browsers.sh
	$(BIN)/pytest -m ""

lint: .venv/.test programs node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent check

programs: .venv/.test
	bash tests/install_programs.sh $(BIN)/python

node_modules/.package-lock.json: package-lock.json | programs
	npm ci --no-audit --no-fund

.venv/.book: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) torch
	$(INSTALL) --editable ".[book]"
	touch $@

.venv/.test: .venv/.book
	$(INSTALL) --editable ".[test]"
	touch $@
