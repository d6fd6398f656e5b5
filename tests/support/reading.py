"""Reads timing output through `passtime report`, in this process, and checks the rules of the numbers."""

import json
from pathlib import Path

from click.testing import CliRunner

from passtime.cli.main import main

SAMPLES = Path(__file__).parents[1] / "samples"
US, MS = 1000, 1_000_000


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def invoke(text, *options):
    """`passtime report` on a file `build.log`, which it makes in the working directory."""
    Path("build.log").write_text(text, encoding="utf-8")
    return CliRunner().invoke(main, ["report", "build.log", *options], env={"COLUMNS": "80"})


def reported(text, *options):
    """The JSON, with its passes and subjects by name."""
    result = invoke(text, *options, "--format", "json")
    assert result.exit_code == 0, result.output
    data = json.loads(result.stdout)
    flat = [row["flat_ns"] for row in data["passes"] if row["flat_ns"] is not None]
    assert all(row["cumulative_ns"] >= (row["flat_ns"] or 0) >= 0 for row in data["passes"])
    if data["work_ns"] is not None:
        assert data["unattributed_ns"] >= 0
        assert sum(flat) + data["unattributed_ns"] == data["work_ns"]
    by_name = {key: {row["name"]: row for row in data[key]} for key in ("passes", "subjects") if key in data}
    return data | by_name


def flat(data):
    return {name: row["flat_ns"] for name, row in data["passes"].items()}


def paths(data):
    """The tree's rows by their names from the root, joined with slashes."""
    names = []
    for row in data["tree"]:
        names.append(row["name"] if row["parent"] is None else f"{names[row['parent']]}/{row['name']}")
    return dict(zip(names, data["tree"], strict=True))
