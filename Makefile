PYTHON ?= python3
BIN := .venv/bin

.PHONY: all test

# Set up, run the main workflow, and show one story.
all: .venv/ready
	$(BIN)/python -m spacy project run all
	$(BIN)/python -m spacy narrative demo

test: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/python -m pytest

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev,ray]"
	$(BIN)/python -m spacy narrative download
	touch $@
