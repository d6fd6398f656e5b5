# Fails a pull request that makes a pass of your compiler execute more instructions.
# Copy it to .github/workflows/, and set the five values under `env`.
name: Compile time

on: pull_request

permissions:
  contents: read

env:
  # Where pip gets passtime, such as git+https://HOST/OWNER/passtime@COMMIT. It is not on PyPI.
  SOURCE_OF_PASSTIME: ""
  # A shell command that builds your compiler.
  BUILD: make
  # A shell command in which your compiler does the same work each time.
  WORKLOAD: ./mycc benchmarks/large.src
  # What the workload reads. Both sides get the pull request's version of it.
  INPUTS: benchmarks
  FAIL_ABOVE_PERCENT: "0.5"

defaults:
  run:
    shell: bash

jobs:
  instructions:
    runs-on: ubuntu-24.04
    steps:
      # This is the pull request merged into its base, which is the first parent.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Install Valgrind and passtime
        run: |
          : "${SOURCE_OF_PASSTIME:?set it at the top of this workflow}"
          sudo apt-get update
          sudo apt-get install --yes g++ pkg-config python3-dev python3-venv valgrind
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install "$SOURCE_OF_PASSTIME"
          mkdir "$RUNNER_TEMP/bin"
          ln -s "$RUNNER_TEMP/venv/bin/passtime" "$RUNNER_TEMP/bin/"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      # Both sides are built in one folder, since the length of a path can change a count.
      - name: Count instructions before and after
        run: |
          count() {
            git checkout --quiet --force --detach "$2"
            git submodule update --init --recursive
            git clean -ffdxq
            git restore --source="$GITHUB_SHA" -- "$INPUTS"
            sh -ec "$BUILD"
            # The first run fills caches, such as Python's bytecode.
            passtime run -o "$RUNNER_TEMP/warm-up" -- sh -ec "$WORKLOAD"
            passtime run --clock instructions -o "$RUNNER_TEMP/$1.passtime" -- sh -ec "$WORKLOAD"
          }
          count base "$GITHUB_SHA^1"
          count new "$GITHUB_SHA"

      - name: Compare
        run: |
          passtime compare "$RUNNER_TEMP/base.passtime" "$RUNNER_TEMP/new.passtime" \
            --fail-above "$FAIL_ABOVE_PERCENT" --require-verdict --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: profiles
          path: ${{ runner.temp }}/*.passtime
