# Each target makes its own virtual environment in .venv, and rebuilds passtime there when needed.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
NATIVE := $(shell find src -name '*.c' -o -name '*.cpp' -o -name '*.h')

.PHONY: demo test lint bench

demo: .venv/has-demo
	rm -rf build/demo && mkdir -p build && cp -r examples/cython_build build/demo
	cd build/demo && "$(BIN)/passtime" run -- "$(BIN)/python" setup.py --quiet build_ext -j2

test: .venv/has-test
	"$(BIN)/pytest" -n auto

lint: .venv/has-lint
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

bench: .venv/has-bench
	"$(BIN)/python" benchmarks/timers.py
	"$(BIN)/python" benchmarks/run_overhead.py

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/has-%: .venv/pyvenv.cfg pyproject.toml setup.py $(NATIVE)
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
