# Each target makes its own virtual environment in .venv, and rebuilds passtime there when needed.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
NATIVE := $(shell find src -name '*.c' -o -name '*.cpp' -o -name '*.h')

# For `make bench`. docs/measurements.md says what each is.
GOOGLETEST ?= /usr/src/googletest
CRATE ?= $(firstword $(wildcard /usr/share/cargo/registry/regex-syntax-*))
BENCHMARKS := traces blocks native_builds large_builds sampling logs html_page timers header plugins busy_machine \
	subjects whatif_jobs advice run_overhead adapters instruction_clock instruction_gate false_alarms
native_builds_flags = --googletest "$(GOOGLETEST)" $(if $(CRATE),--cargo "$(CRATE)")
whatif_jobs_flags = $(native_builds_flags)
advice_flags = "$(GOOGLETEST)" --option=-DCMAKE_BUILD_TYPE=Debug
subjects_flags = "$(GOOGLETEST)"
sampling_flags = "$(GOOGLETEST)"
traces_flags = --googletest "$(GOOGLETEST)" "$(or $(PEER),$(error Set PEER to the path of ClangBuildAnalyzer))"
busy_machine_flags = --googletest "$(GOOGLETEST)"
large_builds_flags = --googletest "$(GOOGLETEST)"

.PHONY: demo picture test test-slow test-large test-installs lint lint-native lint-js bench

# A debug build, since GCC's optimiser would push Cython's passes off the first screen.
demo: .venv/has-demo
	rm -rf build/demo && mkdir -p build && cp -r examples/cython_build build/demo
	cd build/demo && PATH="$(BIN):$$PATH" CFLAGS=-O0 passtime run -- python setup.py --quiet build_ext -j2

picture: .venv/has-bench
	rm -rf build/picture
	CC=clang-19 CXX=clang++-19 cmake -G Ninja -S "$(GOOGLETEST)" -B build/picture/gt -DCMAKE_BUILD_TYPE=Release
	cd build/picture && "$(BIN)/passtime" run -- ninja -C gt -j1
	"$(BIN)/python" docs/make_picture.py build/picture/profile.passtime

test: .venv/has-test
	"$(BIN)/pytest" -n auto --dist worksteal -m 'not slow and not large and not installs'

test-slow: .venv/has-test
	"$(BIN)/pytest" -n auto --dist worksteal -m slow

test-large: .venv/has-test-large
	"$(BIN)/pytest" -m large

test-installs: .venv/has-test
	"$(BIN)/pytest" -m installs

lint: .venv/has-lint
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

linted = $(filter-out $(shell grep -v '^\#' .ci/unlinted),$(shell git ls-files $(1)))

# Each header is checked on its own. Those beside C++ files are C++.
CLANG_TIDY ?= clang-tidy-19
LINTED = $(call linted,'*.c' '*.cpp' '*.h')
LINTED_CXX = $(filter %.cpp src/passtime/readers/% src/passtime/model/%,$(LINTED))
TIDY_FLAGS = -Wall -Wextra -Wno-unused-function -Wno-unused-variable -Wno-pragma-once-outside-header \
	-isystem /usr/include/valgrind -DVGA_amd64 -DVGO_linux -DVGP_amd64_linux \
	-Isrc/passtime/include -isystem "$(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')"
SIMDJSON = $(shell "$(BIN)/python" -c 'import simdjson; print(simdjson.__path__[0])')

lint-native: .venv/has-lint
	$(CLANG_TIDY) --quiet $(filter-out $(LINTED_CXX),$(LINTED)) -- -xc $(TIDY_FLAGS)
	$(CLANG_TIDY) --quiet $(LINTED_CXX) -- -xc++ -std=c++17 $(TIDY_FLAGS) -isystem "$(SIMDJSON)"

# ESLint's configuration is one of the files, so the list is never empty.
ESLINT ?= build/tools/node_modules/.bin/eslint
lint-js:
	NODE_PATH=build/tools/node_modules $(ESLINT) --max-warnings 0 $(call linted,'*.js' '*.mjs' '*.cjs')

bench: $(BENCHMARKS:%=bench-%)

bench-%: .venv/has-bench
	"$(BIN)/python" benchmarks/$*.py $($*_flags)

bench-run_overhead: .venv/has-bench
	"$(BIN)/python" benchmarks/run_overhead.py --instructions
	"$(BIN)/python" benchmarks/run_overhead.py

bench-adapters: .venv/has-test-large .venv/has-bench
	"$(BIN)/python" benchmarks/adapters.py

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.PRECIOUS: .venv/has-%
.venv/has-%: .venv/pyvenv.cfg pyproject.toml setup.py $(NATIVE)
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
