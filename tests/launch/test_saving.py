"""A profile that cannot go where it was asked to goes elsewhere."""

import re
import subprocess
from pathlib import Path

import pytest

from support.running import PASSTIME, report, run
from support.tools import need_namespaces

pytestmark = pytest.mark.usefixtures("folder")


def saved_instead(stderr):
    path = Path(re.search(r"^Saved (.*) instead\.", stderr, re.MULTILINE)[1])
    assert report(path)["process_count"] >= 1
    return path


@pytest.mark.parametrize(
    ("output", "script", "cause"),
    [
        ("/dev/full", ":", "No space left"),
        ("out/p", "rmdir out", "No such file"),
        ("out/p", "mkdir out/p", "Is a directory"),
    ],
)
def test_it_is_saved_in_the_temporary_folder_and_the_status_is_kept(output, script, cause, folder):
    (folder / "out").mkdir()
    ran = run("sh", "-c", f"{script}; exit 3", flags=["-o", output], env={"TMPDIR": str(folder)})
    path = saved_instead(ran.stderr)
    assert (ran.status, cause in ran.stderr, path.parent, path.stat().st_mode & 0o77) == (3, True, folder, 0)


@pytest.mark.parametrize("spoil", ["cat /dev/zero >filling", "mount -o remount,bind,ro $PWD"])
def test_a_temporary_folder_on_the_same_bad_disk_is_passed_over(spoil):
    Path("disk").mkdir()
    script = 'mount -t tmpfs -o size=4m none disk && cd disk && TMPDIR=$PWD "$@"'
    words = [*need_namespaces("--mount"), "sh", "-c", script, "sh", *PASSTIME, "run", "--no-preload"]
    result = subprocess.run([*words, "sh", "-c", f"{spoil}; exit 3"], capture_output=True, text=True)
    saved_instead(result.stderr).unlink()
    assert result.returncode == 3
