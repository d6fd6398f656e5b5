import pytest

from support.reading import MS, flat, invoke, reported, sample

pytestmark = pytest.mark.usefixtures("folder")

APP = sample("dart2js-verbose/dart312-app.txt")


def test_tasks_and_subtasks_fill_the_tasks_view():
    tasks = {task["name"]: task for task in reported(APP, "--view", "tasks")["tasks"]}
    assert (tasks["self"]["task_ns"], tasks["Front end"]["task_ns"]) == (288 * MS, 62 * MS)
    assert tasks["Front end"]["subtasks"][0] == {"name": "worldImpact", "task_ns": 46 * MS}
    still_running = {"name": "run", "task_ns": 6 * MS}
    assert still_running in tasks["self"]["subtasks"]


def test_the_older_rows_in_milliseconds_are_read():
    data = reported(
        "Info: Timings:\n    Parser took 30msec\n   *Parser > diet took 10msec\n"
        "    Total compile-time 37msec; setup 5msec; async 0msec; unaccounted 2msec (5.41%)\n"
    )
    assert flat(data) == {"Parser": 20 * MS, "Parser > diet": 10 * MS}
    assert (data["unattributed_ns"], data["warnings"]) == (7 * MS, [])


def test_a_lost_row_is_unattributed_with_a_warning():
    data = reported("".join(line for line in APP.splitlines(True) if "kernel loader:" not in line))
    assert (data["work_ns"], data["unattributed_ns"]) == (2498 * MS, 1605 * MS)
    assert "1.6 s less than the total" in data["warnings"][0]


def test_subtasks_that_exceed_their_task_are_scaled_down_with_a_warning():
    data = reported(
        "Info: Timings:\n    A:  0.010s (100.0%)\n    A > b:  0.020s (200.0%)\n"
        "    Total compile-time 0.010s; setup 0.000s; async 0.000s; unaccounted 0.000s (0.00%)\n"
    )
    assert flat(data) == {"A": 0, "A > b": 10 * MS}
    assert data["warnings"][0].startswith("build.log:1: a dart2js task is smaller")


def test_another_programs_timings_are_not_taken_for_dart2js():
    result = invoke("Timings:\n  download took 12msec\n")
    assert result.exit_code == 2
    assert "no timing" in result.stderr
