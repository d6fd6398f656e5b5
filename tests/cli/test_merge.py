import pytest
from click.testing import CliRunner

from passtime.cli.main import main
from passtime.readers.inputs import load

from support.profiles import example_build, profile_of


@pytest.fixture(autouse=True)
def parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "parts" / "deep").mkdir(parents=True)
    profile_of({"A": 1}).save("parts/a")
    profile_of({"B": 2}).save("parts/deep/b")
    profile_of({"A": 4}).save("c")


def merge(*arguments):
    return CliRunner().invoke(main, ["merge", *arguments], catch_exceptions=False)


def test_files_and_folders_become_one_profile():
    result = merge("parts", "c", "-o", "all")
    assert (result.exit_code, result.output) == (0, "")
    assert load(["all"]).work_ns == 7


def test_an_input_can_be_the_output():
    merge("c", "parts/a", "-o", "c")
    assert load(["c"]).work_ns == 5


def test_an_unreadable_input_leaves_the_output_as_it_was():
    assert merge("parts", "missing", "-o", "c").exit_code == 2
    assert load(["c"]).work_ns == 4


def test_a_skipped_file_is_told_of_and_remembered(tmp_path):
    (tmp_path / "parts" / "torn").write_bytes(b"PASSTIME")
    assert "warning: Skipped parts/torn" in merge("parts", "-o", "all").stderr
    assert "parts/torn" in load(["all"]).warnings[0]
    assert merge("parts", "--strict", "-o", "all").exit_code == 2


def test_a_recording_given_twice_is_told_of():
    example_build().save("build")
    assert "more than once" in merge("build", "build", "-o", "all").stderr
