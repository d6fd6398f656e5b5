"""Exports as users make them, and profiles that are hard to export."""

from pathlib import Path

from passtime.model.profile import Profile

from support.profiles import MS, Row, add_rows
from support.running import passtime

SAMPLES = Path(__file__).parents[1] / "samples"

AWKWARD_NAMES = (
    *("</script>", "vector<pair<int, int>>", "<b>x</b>", "a;b", "two\nlines", "f(int) const", "größe ✓"),
    *("a\\x3bb", "round 2", " padded ", "\x1b[31mred", "no\xa0break", '"quoted"', "# hash", "$x$"),
    *("tool=cc", "(unattributed)", "Total Frontend", "Source", "RunPass"),
)


def export(profile, form):
    """The file, and what was said on stderr, on one line. `profile` is a Profile or an input."""
    if isinstance(profile, Profile):
        profile.save("input.passtime")
        profile = "input.passtime"
    result = passtime("export", profile, "--format", form, "-o", "exported")
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    return Path("exported"), " ".join(result.stderr.split())


def nested(names, tool="cc"):
    """Each pass is inside the one before it, and takes a millisecond more."""
    rows = (Row(names[:depth], depth * MS) for depth in range(1, len(names) + 1))
    return add_rows(Profile(), rows, tool=tool)


def allocating():
    rows = [
        Row(["Parser"], 2 * MS, 3, allocated_bytes=500),
        Row(["Parser", "Lexer"], MS, 4, allocated_bytes=7000),
    ]
    return add_rows(Profile(), rows, tool="ghc", unattributed_ns=5 * MS)


def flat_times(data):
    """From a report's JSON. Stated totals have none."""
    return {
        (row["tool"], row["name"]): row["flat_ns"] for row in data["passes"] if row["flat_ns"] is not None
    }
