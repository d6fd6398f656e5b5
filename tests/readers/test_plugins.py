"""Readers from other packages, installed as pip would leave them."""

import json
import re
from pathlib import Path

import pytest

from support.reading import MS, SAMPLES
from support.running import by_name, passtime

MANUAL = (Path(__file__).parents[2] / "docs/plugins.md").read_text()
EXAMPLE = re.search(r"## A reader.*?```python\n(.*?)```", MANUAL, re.S)[1]
GCC = SAMPLES / "gcc-time-report/gcc12-tiny.txt"


@pytest.fixture
def report_with(folder):
    (folder / "times.toy").write_text("toyc timings\nfront/parse 30 2\nfront 5 1\n")

    def report(source, name="times.toy"):
        info = folder / "site" / "toy_reader-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: toy-reader\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text("[passtime.readers]\ntoyc = toy_reader\n")
        (info.parent / "toy_reader.py").write_text(source)
        return passtime("report", name, "--format", "json", env={"PYTHONPATH": str(info.parent)})

    return report


def test_the_documented_plug_in_reads_its_format(report_with):
    data = json.loads(report_with(EXAMPLE).stdout)
    front = by_name(data["passes"])["front"]
    assert (front["tool"], front["flat_ns"], front["cumulative_ns"]) == ("toyc", 5 * MS, 35 * MS)
    assert (front["count"], data["clocks"], data["warnings"]) == (1, ["cpu"], [])


@pytest.mark.parametrize(
    "fault", ["import absent", "del clock", "clock = 'sundial'", "def recognises(head): 1 / 0", "exit(3)"]
)
def test_a_broken_plug_in_is_a_warning_and_other_formats_are_still_read(report_with, fault):
    data = json.loads(report_with(f"{EXAMPLE}\n{fault}", GCC).stdout)
    assert data["process_count"] == 1
    assert any("plug-in 'toyc' is broken" in warning for warning in data["warnings"])


@pytest.mark.parametrize(
    "fault",
    [
        "import absent",
        "def read(stream): raise OSError('no')",
        "def read(stream): yield 'parse', 1, 1",
        "def read(stream): yield ['parse'], -1, 1",
        "def read(stream): yield ['parse'], 0.5, 1",
        "def read(stream): yield ['parse'], 1 << 70, 1",
    ],
)
def test_a_plug_in_that_cannot_read_its_file_is_named_in_the_error(report_with, fault):
    result = report_with(f"{EXAMPLE}\n{fault}")
    assert result.returncode == 2
    assert re.search(r"times\.toy: .* plug-in 'toyc'", " ".join(result.stderr.split()))
    assert "Traceback" not in result.stderr
