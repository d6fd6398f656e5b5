"""Tasks: passes with subtasks that are named at run time."""

from passtime.recorder import SUBTASK, TASK, native
from passtime.recorder.cost import SUBTASK_CALLS, TASK_CALLS


class Task:
    """A pass with named subtasks. Like a timer, it is reusable, re-entrant and thread-safe."""

    def __init__(self, name: str, *, tool: str | None = None) -> None:
        self._name = name
        self._tool = tool
        self._timer = native.make_timer(name, tool, TASK, None)

    def __repr__(self) -> str:
        return f"passtime.Task({self._name!r})"

    def __enter__(self) -> "Task":
        native.add_calls(TASK_CALLS)
        self._timer.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._timer.__exit__()

    def subtask(self, name: str, subject: object = None, *, kind: str = "function") -> "native.Timer":
        """A timer for the pass "task > name". Entering it enters the task too, unless that is open."""
        native.add_calls(SUBTASK_CALLS)
        return native.make_timer(f"{self._name} > {name}", self._tool, SUBTASK, self._timer)._on(
            subject, kind
        )
