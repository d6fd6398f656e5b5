import compileall
import os

import hypothesis
import pytest

import passtime

pytest.register_assert_rewrite("support")

from support.tools import remedies  # noqa: E402

hypothesis.settings.register_profile(
    "the same on every machine",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("the same on every machine")


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each start of passtime would compile all of its modules again."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        compileall.compile_dir(os.path.dirname(passtime.__file__), quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """It must come before -m chooses among the tests."""
    seen = set()
    for item in items:
        if item.get_closest_marker("slow_after_first"):
            if item.function in seen:
                item.add_marker("slow")
            seen.add(item.function)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr[2]}"
    return report


def pytest_terminal_summary(terminalreporter):
    reasons = {
        report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.getreports("skipped")
    }
    if not reasons:
        return
    terminalreporter.section("skipped tests")
    for reason in sorted(reason for reason in reasons if not remedies([reason])):
        terminalreporter.line(f"Skipped: {reason}")
    if commands := remedies(reasons):
        terminalreporter.line("To run the tests that lack a tool (on Debian; `pytest -rs` lists them):")
        for command in commands:
            terminalreporter.line(f"    {command}")
