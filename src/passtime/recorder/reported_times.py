"""Records the times of passes that a compiler reports only once they are over.

The recorder has charged that time already: to the open pass, or to nothing. The spool's reader moves it.
"""

from passtime.recorder import native, warn

TOP = -1
"""The parent of the outermost passes."""


class ReportedTimes:
    """A tree of passes that have just run inside this thread's open pass, if it has one."""

    def __init__(self, tool: str, subject: str | None = None, *, kind: str = "function") -> None:
        self._heading = tool, kind, subject
        self._nodes: dict[tuple[int, str], int] = {}
        self._figures: list[list[int]] = []

    def node(self, name: str, parent: int = TOP) -> int:
        node = self._nodes.setdefault((parent, name), len(self._nodes))
        if node == len(self._figures):
            self._figures.append([0, 0, 0, 0])
        return node

    def add(self, node: int, flat_ns: int, count: int = 0) -> None:
        """A pass that is never given a count has an unknown one."""
        self._figures[node][0] += max(flat_ns, 0)
        self._figures[node][1] += count

    def add_collection(self, node: int, ns: int) -> None:
        """A garbage collection, which the recorder saw, ran inside this pass and is not in its flat time."""
        self._figures[node][2] += ns
        self._figures[node][3] += 1

    def record(self, elapsed_ns: int | None = None, *, are_instructions: bool = False) -> None:
        """`elapsed_ns` is what this thread spent on the passes, if they ran on several threads at once."""
        if not self._nodes or not native.is_on():
            return
        if native.instructions() is not None and not are_instructions:
            warn(f"{self._heading[0]} gives its passes in seconds, so they stay in the pass around them.")
        else:
            if elapsed_ns is None:
                elapsed_ns = sum(figures[0] for figures in self._figures)
            rows = [(*key, *figures) for key, figures in zip(self._nodes, self._figures, strict=True)]
            native.report_times(*self._heading, elapsed_ns, rows)
