PYTHON ?= python3
BIN := .venv/bin
LOG := .venv/make.log
EXTRAS := dev,docs,ray
RUN := $(BIN)/python -m spacy project run
# Say what is happening, and show the detail only if it fails.
step = @echo "$(1)"; ($(2)) >>$(LOG) 2>&1 || { tail -n 30 $(LOG); echo "That failed. All the output is in $(LOG)."; exit 1; }
# The accessibility checker, whose tests skip where there is no npm.
AXE := $(if $(shell command -v npm),.venv/node_modules/axe-core)
# Few of the installed modules are ever imported, so each is compiled at its first use. Many tests start Python anew.
export PYTHONDONTWRITEBYTECODE :=
# Each worker loads its own models, and takes one core.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: all docs lint pytest quick test

# Set up, run the main workflow, and show one story.
all: .venv/ready
	$(call step,[1/4] Encoding the stories,$(RUN) convert && $(RUN) featurize)
	$(call step,[2/4] Pretraining,$(RUN) pretrain-masked && $(RUN) pretrain-binary)
	$(call step,[3/4] Training and measuring the scorer,$(RUN) train && $(RUN) evaluate)
	$(call step,[4/4] Building the pipeline's wheel in packages/,$(RUN) assemble && $(RUN) package)
	@grep -E "^(Data:|\| Accuracy)" $(LOG) | tail -n 2
	@echo "The figures are in metrics/all.json, and the detail in $(LOG)."
	@$(BIN)/python -m spacy narrative demo

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

docs: .venv/ready
	$(BIN)/mkdocs build --strict

quick: lint
	$(PYTEST) -m "not slow"

# The linters use one core, so the tests start beside them.
test: .venv/ready $(AXE)
	$(MAKE) --jobs 2 lint pytest

pytest: .venv/ready $(AXE)
	$(PYTEST)

.venv/node_modules/axe-core: | .venv/ready
	$(call step,Getting axe-core,npm install --prefix .venv axe-core@4.14.1)

.venv/ready: pyproject.toml constraints.txt
	@$(PYTHON) -m venv .venv
	$(call step,Installing the package in .venv,$(BIN)/python -m pip install --no-compile --constraint constraints.txt --editable ".[$(EXTRAS)]")
	$(call step,Getting the parser and the encoders,$(BIN)/python -m spacy narrative download)
	@touch $@
