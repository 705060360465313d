# rclpy's wheels have no build for a later Python than .python-version's.
PYTHON ?= $(shell command -v python$(file < .python-version) || echo python3)
BIN := .venv/bin

.PHONY: demo test test-gpu bench model

demo: .venv/.demo
	$(BIN)/inconseg demo

test: .venv/.everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-gpu: .venv/.everything
	$(BIN)/pytest -m gpu

bench: .venv/.everything
	$(BIN)/inconseg bench

model: .venv/.everything
	$(BIN)/pip install --quiet --editable '.[recipe]'
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/train_default_model.sh "$(DATA)" build/recipe

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.demo: setup.py | $(BIN)/pip
	$(BIN)/pip install --editable '.[ros]'
	touch $@

.venv/.everything: setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[ros,train,dev]'
	touch $@ .venv/.demo
