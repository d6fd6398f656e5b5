"""What must hold for every sample, whichever reader it is for."""

import gzip
import json
import random
import re
from collections import Counter
from functools import cache
from importlib import metadata
from pathlib import Path

import pytest

import passtime
from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.model import soundness

from support.logs import EVERY_SAMPLE, bytes_of, text_of
from support.reading import SAMPLES
from support.running import passtime as command

pytestmark = pytest.mark.usefixtures("folder")

TEXTS = [name for name in EVERY_SAMPLE if not re.search(r"trace|profdata|sarif|-pj\.prof", name)]
IN_LOGS = [name for name in TEXTS if not name.startswith(("ninja-log", "folded-stacks"))]
_ENTRY_POINTS = cache(metadata.entry_points)


@pytest.fixture(autouse=True)
def _one_search_for_plugins(monkeypatch):
    """It takes longer than reading a sample, and these tests read thousands."""
    monkeypatch.setattr(metadata, "entry_points", _ENTRY_POINTS)


def each_line(form):
    return lambda text: "".join(f"{form.format(line)}\n" for line in text.splitlines()).encode()


FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode(), 1),
    "no last line ending": lambda text: text.rstrip("\n").encode(),
    "colour": each_line("\x1b[1;32m{}\x1b[0m"),
    "GitHub": each_line("2026-03-01T12:00:00.1234567Z {}"),
    "gh run view": each_line("build\tRun make\t2026-03-01T12:00:00.1234567Z {}"),
    "Jenkins": each_line("[2026-03-01T12:00:00.123Z] {}"),
}
LOG_FORMS = {
    "a stray NUL": lambda text: f"cc\0 -c a.c\n{text}".encode(),
    "no-break spaces": lambda text: text.replace("  ", " \xa0").encode(),
    "across two blocks": lambda text: ("cc -c a.c\n" * 26_200 + text).encode(),
}


def outcome(data):
    Path("log").write_bytes(data)
    profile = passtime.load("log")
    result = budget(profile, Query(view="tree"))
    blocks = [process.blocks for process in profile.processes]
    return result.work_ns, result.passes, result.tree, result.counters, len(result.warnings), blocks


@pytest.mark.parametrize("name", TEXTS)
def test_a_file_as_people_have_it_gives_the_clean_result(name):
    text = text_of(name)
    clean = outcome(text.encode())
    forms = FORMS | LOG_FORMS if name in IN_LOGS else FORMS
    assert [form for form, change in forms.items() if outcome(change(text)) != clean] == []


@cache
def own_times(name):
    return times_of(passtime.load(SAMPLES / name))


def times_of(profile):
    return Counter({(row.tool, row.name): row.cumulative_ns for row in budget(profile, Query()).passes})


@pytest.mark.parametrize("seed", range(3))
def test_the_reports_of_all_compilers_in_one_log_are_summed(seed):
    names = [name for name in IN_LOGS if not re.search("torn|interleaved", name)]
    random.Random(seed).shuffle(names)
    Path("all.log").write_text("make: Entering directory\n".join(map(text_of, names)), encoding="utf-8")
    assert +times_of(passtime.load("all.log")) == sum(map(own_times, names), Counter())


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    "name", {name.partition("/")[0]: name for name in TEXTS if "blocks" not in name}.values()
)
def test_standard_input_is_read_like_a_file(name):
    rows = json.loads(command("report", "-", "--format", "json", input=text_of(name)).stdout)["passes"]
    assert {(row["tool"], row["name"]): row["cumulative_ns"] for row in rows} == dict(own_times(name))


def damaged(data, chance):
    at, other = sorted(chance.randrange(len(data)) for _ in range(2))
    lines = data.splitlines(keepends=True)
    digits = [match.start() for match in re.finditer(rb"\d", data[at : at + 500])] or [0]
    figure = at + chance.choice(digits)
    yield data[:at]
    yield data[at:]
    yield data[:at] + data[other:]
    yield data[:other] + data[at:]
    yield data[:at] + chance.randbytes(8) + data[at + 8 :]
    yield data[:figure] + chance.choice([b"-", b"9" * 6, b"9" * 18, b"9" * 5000, b"e99"]) + data[figure:]
    yield b"".join(chance.sample(lines, len(lines)))


@pytest.mark.parametrize("name", EVERY_SAMPLE)
def test_a_damaged_sample_gives_a_sound_profile_or_a_clear_error(name):
    chance = random.Random(name)
    for data in (data for _ in range(2) for data in damaged(bytes_of(name), chance)):
        Path("damaged").write_bytes(data)
        try:
            profile = passtime.load("damaged")
        except passtime.PasstimeError as error:
            assert str(error).startswith("damaged: ")
            continue
        soundness.check(profile)
        result = budget(profile, Query())
        if result.work_ns is not None:
            assert sum(row.flat_ns or 0 for row in result.passes) + result.unattributed_ns == result.work_ns
