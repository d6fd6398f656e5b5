import gzip
import io
from pathlib import Path

import pytest

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.readers import logs
from passtime.readers.building.scanner import LogScanner
from passtime.readers.inputs import load

LOG = Path(__file__).parents[1] / "samples" / "gcc-time-report" / "gcc12-make-j4.log"


def prefixed(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(keepends=True)).encode()


FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows code page": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "colour": lambda text: text.replace("\n", "\x1b[m\x1b[K\n\x1b[01;31m").encode(),
    "far into the log": lambda text: ("gcc -c a.c\n" * 47_500 + text).encode(),
    "after a huge line": lambda text: (" f" * 500_000 + text).encode(),
    "GitHub": prefixed("2026-03-01T12:00:00.1234567Z "),
    "gh run view": prefixed("build\tRun make\t2026-03-01T12:00:00.1234567Z "),
    "GitLab": prefixed("2026-03-01T12:00:00.123456Z 01E "),
    "Jenkins": prefixed("[2026-03-01T12:00:00.123Z] "),
    "time of day": prefixed("12:00:00  "),
    "ts": prefixed("Mar  1 12:00:00 "),
    "docker": prefixed("#12 3.456 "),
    "a tool's margin": prefixed("[build] "),
    "cargo": prefixed("warning: lib@0.1.0: "),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_log_as_people_have_it_gives_the_clean_log_s_report(tmp_path, form):
    path = tmp_path / "build.log"
    path.write_bytes(FORMS[form](LOG.read_text(encoding="utf-8")))
    assert budget(load([path]), Query()) == budget(load([LOG]), Query())


def test_each_scanner_gets_only_its_own_lines_with_their_numbers():
    fed = {"begin": [], "took": []}

    def scanner(trigger, last):
        class Listener(LogScanner):
            triggers = (trigger,)

            def take(self, line, number):
                fed[trigger].append((number, line))
                self.began = 0 if last in line else number
                return True

            def finish(self):
                fed[trigger].append("end")

        return Listener

    text = "noise\n" * 100_000 + "12:00:00 begin begin\n\nit took 3 s\nend\nnoise\ntook 4 s"
    logs.read(io.BytesIO(text.encode()), "a.log", [scanner("begin", "end"), scanner("took", "took")])
    assert fed["begin"] == [
        (100_001, "begin begin"),
        (100_002, ""),
        (100_003, "it took 3 s"),
        (100_004, "end"),
        "end",
    ]
    assert fed["took"] == [(100_003, "it took 3 s"), (100_006, "took 4 s"), "end"]
