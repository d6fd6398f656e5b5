"""The quick part. `__main__.py` is the long form, and repeats any case that fails here."""

import sys
from itertools import islice
from pathlib import Path

import pytest
from differential.batches import INSTRUMENT, RUN, SAMPLE
from differential.cases import Case, generate
from differential.comparing import LEAST_PROFILED, compare, explain, is_for_instrument

from support.running import need, write

SEED = 1
PROGRAM = Path(sys.executable).with_name("passtime")
CASES = [case for case in islice(generate(SEED), 137) if "ld.lld-14" not in case.programs]
"""CI has only one lld."""


def nothing_differs(cases, way):
    for case in cases:
        for program in case.programs:
            need(program)
    verdicts = compare(cases, way, PROGRAM)
    if found := [explain(verdict, way, SEED) for verdict in verdicts if verdict.differences]:
        pytest.fail("\n".join(found), pytrace=False)
    assert sum(bool(verdict.unstable) for verdict in verdicts) <= 1
    assert sum(verdict.is_profiled for verdict in verdicts) > len(cases) * LEAST_PROFILED[way]


@pytest.mark.parametrize(
    "families",
    [
        pytest.param("clang cached precompiled", marks=pytest.mark.slow),
        pytest.param("cross clang_cl offloading", marks=pytest.mark.slow),
        "gcc",
        pytest.param("lld lld_by_driver", marks=pytest.mark.slow),
        "rustc",
        pytest.param("go ghc tsc", marks=pytest.mark.slow),
    ],
)
def test_run_changes_no_status_stream_or_file(families):
    nothing_differs([case for case in CASES if case.family in families.split()], RUN)


@pytest.mark.slow
def test_sampling_changes_no_status_stream_or_file():
    nothing_differs(CASES[::3], SAMPLE)


@pytest.mark.slow
def test_instrument_changes_only_the_code():
    nothing_differs(list(filter(is_for_instrument, CASES))[:25], INSTRUMENT)


@pytest.mark.parametrize(
    ("fault", "where"),
    [
        ("exit 3", "status"),
        ("echo more", "stdout"),
        ("echo more >&2", "stderr"),
        ("echo more >>made", "made"),
        ("chmod +x made", "made"),
        ("touch tmp/left", "tmp/left"),
    ],
)
def test_the_comparison_sees_each_kind_of_change(tmp_path, fault, where):
    faulty = write(tmp_path / "faulty", f'#!/bin/sh\nshift 2\n"$@"\n{fault}\n')
    faulty.chmod(0o755)
    (verdict,) = compare([Case(0, "", (), "$LAUNCHER touch made; echo $? >status")], INSTRUMENT, faulty)
    assert {name.split()[0] for name in verdict.differences} == {where}
    assert not verdict.is_profiled


def test_a_file_that_varies_by_itself_is_no_difference_and_a_case_without_a_compiler_is_not_timed():
    (verdict,) = compare([Case(0, "", (), "date +%s%N >now")], RUN, PROGRAM)
    assert (verdict.differences, len(verdict.unstable), verdict.is_profiled) == ({}, 1, False)
