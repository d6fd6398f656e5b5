"""The shape of a call tree. The same class holds the nesting of passes and of subjects."""

from array import array
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

ROOT = -1
"""The parent of the outermost nodes."""


class Tree:
    """Nodes numbered from 0, each with a parent and a label. A parent's number is below its children's.

    A label is an index into a table of names. It may occur more than once on a path, so time is counted
    towards a label's cumulative time only at its outermost node.
    """

    def __init__(self, parents: Iterable[int] = (), labels: Iterable[int] = ()) -> None:
        self.parents = array("i", parents)
        self.labels = array("i", labels)
        self._children: dict[tuple[int, int], int] | None = None

    def __len__(self) -> int:
        return len(self.parents)

    def child(self, parent: int, label: int) -> int:
        """The node with this parent and label, which is added if it is new."""
        if self._children is None:
            self._children = {
                key: node for node, key in enumerate(zip(self.parents, self.labels, strict=True))
            }
        node = self._children.setdefault((parent, label), len(self.parents))
        if node == len(self.parents):
            self.parents.append(parent)
            self.labels.append(label)
        return node

    def enter(self, node: int, label: int, group: Callable[[int], Hashable]) -> int:
        """The node that is innermost once `label` is opened inside `node`, with recursion folded.

        A label that is not open yet becomes a child. Labels that are open again form a tail below the
        last such child, and the tail keeps only the latest label of each group (tasks, other passes, each
        kind of subject). So A B A B A is the path A B A: it still tells what is open, and what is
        innermost in every group, but its length does not depend on the depth of the recursion.
        """
        path = self.path(node)
        if label not in path:
            return self.child(node, label)
        tail = [label]
        while path[-1] in path[:-1]:
            repeated = path.pop()
            if all(group(repeated) != group(later) for later in tail):
                tail.insert(0, repeated)
            node = self.parents[node]
        if tail != path[-1:]:
            for repeated in tail:
                node = self.child(node, repeated)
        return node

    def path(self, node: int) -> list[int]:
        """The labels from the outermost node down to `node`."""
        labels = []
        while node != ROOT:
            labels.append(self.labels[node])
            node = self.parents[node]
        return labels[::-1]

    def graft(self, other: "Tree", labels: Sequence[int | None]) -> list[int]:
        """Copy `other` into this tree under new labels, and return where each of its nodes went.

        A node whose new label is None is left out: it goes where its parent went, which can be ROOT.
        """
        moved: list[int] = []
        for parent, old in zip(other.parents, other.labels, strict=True):
            above, label = ROOT if parent == ROOT else moved[parent], labels[old]
            moved.append(above if label is None else self.child(above, label))
        return moved

    def inclusive(self, flat: Sequence[int]) -> list[int]:
        """For each node, its own value plus those of all the nodes below it."""
        totals = list(flat)
        for node in range(len(totals) - 1, -1, -1):
            parent = self.parents[node]
            if parent != ROOT:
                totals[parent] += totals[node]
        return totals

    def children(self) -> dict[int, list[int]]:
        """By parent. A leaf has no entry."""
        below: dict[int, list[int]] = {}
        for node, parent in enumerate(self.parents):
            below.setdefault(parent, []).append(node)
        return below

    def outermost(self) -> Iterator[int]:
        """The nodes that have no ancestor with the same label."""
        below = self.children()
        opened: set[int] = set()
        pending = below.get(ROOT, [])
        while pending:
            node = pending.pop()
            if node < 0:
                opened.remove(~node)
                continue
            label = self.labels[node]
            if label not in opened:
                yield node
                opened.add(label)
                pending.append(~label)
            pending += below.get(node, ())

    def cumulative(self, flat: Sequence[int]) -> Counter[int]:
        """For each label, the sum of `flat` over the nodes whose path has it."""
        inclusive = self.inclusive(flat)
        totals: Counter[int] = Counter()
        for node in self.outermost():
            totals[self.labels[node]] += inclusive[node]
        return totals
