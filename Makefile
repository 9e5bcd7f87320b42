PYTHON ?= python3
BIN := .venv/bin
BUILT_FROM := setup.py pyproject.toml CMakeLists.txt $(wildcard msg/* srv/*)
DATA ?= ../shared
# Discovery stays on this machine.
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: venv demo test lint bench
venv: .venv/made

.venv/made: $(BUILT_FROM) test/standins.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e '.[dev]'
	$(BIN)/python test/standins.py > /dev/null
	touch $@ .venv/made-for-demo

.venv/made-for-demo: $(BUILT_FROM)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e '.[demo]'
	touch $@

demo: .venv/made-for-demo
	$(BIN)/pd2t demo --out demo

test: venv
	$(BIN)/python -m pytest

lint: venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: venv
	$(BIN)/python benchmarks/run.py $(DATA)
