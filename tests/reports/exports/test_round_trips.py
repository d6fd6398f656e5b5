"""Trace-event and folded exports read back, and every format is written whole or not at all."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import passtime as api
from passtime.reports.exports import FORMATS, exporter

from support.exports import AWKWARD_NAMES, SAMPLES, export, flat_times, nested
from support.profiles import MS, example_build, profile_of, profiles, quick
from support.running import passtime, report, run_script

pytestmark = pytest.mark.usefixtures("folder")
readable = pytest.mark.parametrize("form", ["perfetto", "folded"])


def figures(profile):
    return flat_times({"passes": profile.records()}), profile.work_ns, profile.unattributed_ns


def read_back(profile, form):
    Path("exported").write_bytes(b"".join(exporter(form).render(profile, [])))
    return api.load("exported")


def saved(profile):
    profile.save("input.passtime")
    return api.load("input.passtime")


@readable
@pytest.mark.parametrize(
    "sample", ["clang-time-trace/build19", "gcc-time-report/gcc12-make-j4.log", "rustc-self-profile"]
)
def test_real_compilers_read_back_with_the_same_flat_times(sample, form):
    before, after = report(SAMPLES / sample), report(export(SAMPLES / sample, form)[0])
    assert flat_times(after) == flat_times(before)
    assert after["work_ns"] == before["work_ns"]


@pytest.mark.slow_after_first
@readable
def test_a_timeline_that_left_spans_out_reads_back_exactly(form):
    source = """
    import gc, passtime
    tiny = passtime.timer("tiny", tool="other")
    with passtime.timer("outer"):
        gc.collect()
        for _ in range(120_000):
            with tiny: pass
    """
    ran = run_script(source, flags=["--timeline"])
    path, said = export(ran.path, form)
    assert "The timeline leaves out" in said
    assert figures(api.load(path)) == figures(api.load(ran.path))


@readable
@quick
@given(profile=profiles())
def test_any_profile_reads_back(profile, form):
    assert figures(read_back(profile, form)) == figures(saved(profile))


@pytest.mark.slow_after_first
@readable
@quick
@given(names=st.lists(st.text() | st.sampled_from(AWKWARD_NAMES), min_size=1, unique=True), tool=st.text())
def test_any_name_survives(names, tool, form):
    times, _, _ = figures(read_back(nested(names, tool), form))
    assert times == {(tool, name): depth * MS for depth, name in enumerate(names, 1)}


@readable
def test_awkward_names_survive_the_commands(form):
    data = report(export(nested(AWKWARD_NAMES), form)[0])
    assert flat_times(data) == {("cc", name): depth * MS for depth, name in enumerate(AWKWARD_NAMES, 1)}
    assert data["warnings"] == []


def test_a_name_that_ends_in_gz_is_gzipped():
    example_build().save("in")
    assert passtime("export", "in", "--format", "perfetto", "-o", "out.json.gz").returncode == 0
    assert json.loads(gzip.decompress(Path("out.json.gz").read_bytes()))["traceEvents"]
    assert api.load("out.json.gz").work_ns == 2000 * MS


def test_folded_stacks_are_lines_of_frames_and_one_figure():
    nested(["a;b", "round 2", "x\ny"]).save("in")
    assert passtime("export", "in", "--format", "folded", "-o", "-").stdout.splitlines() == [
        r"tool=cc;a\x3bb 1000000",
        r"tool=cc;a\x3bb;round\x202 2000000",
        r"tool=cc;a\x3bb;round\x202;x\x0ay 3000000",
    ]


def test_stated_totals_add_nothing_and_are_named_in_a_warning():
    path, said = export(profile_of({"A": 5}, stated={"A": (9, 1), "Phase": (7, 1)}), "folded")
    assert path.read_text() == "tool=cc;A 5\n"
    assert "leaves out 1 stated total with no place in the call tree (Phase)" in said


@pytest.mark.parametrize("form", FORMATS)
def test_a_failed_export_leaves_the_old_file(form):
    profile_of({}, stated={"Phase": (7, 1)}).save("in")
    Path("out").write_text("old")
    result = passtime("export", "in", "--format", form, "-o", "out")
    assert (result.returncode, Path("out").read_text()) == (2, "old")
    assert "no flat times" in result.stderr


@pytest.mark.parametrize("damage", [lambda d: d[:300], lambda d: d[:-40], lambda d: d[:-40] + b"!" + d[-39:]])
def test_a_damaged_trace_export_is_an_error(damage):
    path, _ = export(example_build(), "perfetto")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(api.PasstimeError, match=r"exported: .*(cut off|damaged)"):
        api.load(path)
