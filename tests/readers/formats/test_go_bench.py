import pytest

from support.reading import flat, paths, reported, sample

pytestmark = pytest.mark.usefixtures("folder")

TWO = sample("go-bench/go126-two-packages.txt")


def block(package, rows):
    return "".join(
        f"BenchmarkCompile:{package}:{phase}  1  {ns} ns/op  1.00 %\n" for phase, ns in rows.items()
    )


def test_a_package_is_a_subject_and_names_its_process():
    data = reported(TWO, "--by", "package", "--view", "processes")
    assert data["subjects"]["demo/lex"]["cumulative_ns"] == 39_409_563
    assert {row["file"] for row in data["processes"]} == {"demo/lex", "main"}
    assert data["counters"] == {"funcs": 5, "lines": 8}


def test_subtotals_at_any_depth_are_no_passes_and_unaccounted_time_is_unattributed():
    rows = {"fe:check:a": 1, "fe:check:b": 2, "fe:check:subtotal": 3, "fe:subtotal": 3, "unaccounted": 4}
    data = reported(block("example.com/a.b/c", rows | {"total": 7}), "--view", "tree")
    assert {path: row["cumulative_ns"] for path, row in paths(data).items()} == {
        "fe": 3,
        "fe/fe:check": 3,
        "fe/fe:check/fe:check:a": 1,
        "fe/fe:check/fe:check:b": 2,
    }
    assert (data["unattributed_ns"], data["warnings"]) == (4, [])


def test_a_block_without_a_total_does_not_run_into_the_next():
    data = reported(block("main", {"fe:init": 5}) + block("main", {"fe:init": 2, "total": 2}))
    assert (data["process_count"], flat(data)["fe:init"]) == (2, 7)
    assert data["warnings"][0].startswith("build.log:1: ")
