"""The shape of a call tree. The same class holds the nesting of passes and of subjects."""

from array import array
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from operator import or_
from typing import TypeVar

ROOT = -1
"""The parent of the outermost nodes."""

_T = TypeVar("_T")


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

    def with_ancestors(self, nodes: Iterable[int]) -> set[int]:
        found = set(nodes)
        above = found
        while above := {self.parents[node] for node in above if self.parents[node] not in found} - {ROOT}:
            found |= above
        return found

    def along_paths(self, values: Iterable[_T], join: Callable[[_T, _T], _T]) -> list[_T]:
        """For each node, the values of the nodes on its path, joined as `join(outer, inner)`."""
        found: list[_T] = []
        for parent, value in zip(self.parents, values, strict=True):
            found.append(value if parent == ROOT else join(found[parent], value))
        return found

    def depths(self) -> list[int]:
        return self.along_paths([0] * len(self), lambda outer, _: outer + 1)

    def inherited(self, values: Iterable[_T | None]) -> list[_T | None]:
        """For each node, the value of the innermost node on its path that has one."""
        return self.along_paths(values, lambda outer, inner: outer if inner is None else inner)

    def inside(self, labels: Container[int]) -> list[bool]:
        """For each node, whether its path has one of the labels."""
        return self.along_paths(map(labels.__contains__, self.labels), or_)

    def graft(self, other: "Tree", labels: Sequence[int]) -> list[int]:
        """Copy `other` into this tree under new labels, and return where each of its nodes went."""
        moved: list[int] = []
        for parent, old in zip(other.parents, other.labels, strict=True):
            moved.append(self.child(ROOT if parent == ROOT else moved[parent], labels[old]))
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

    def depth_first(self, siblings: Iterable[int]) -> tuple[list[int], list[int]]:
        """The nodes in depth-first order, and the size of each node's subtree.

        `siblings` has every node, each after its parent, in the order that children are to have.
        A subtree is a run of places, so no list of children is made, which is slow over many nodes.
        """
        parents, sizes = self.parents, self.inclusive([1] * len(self))
        order = [0] * len(self)
        free = [0] * (len(self) + 1)  # The next place below each node. The last serves ROOT.
        for node in siblings:
            parent = parents[node]
            place = free[parent]
            order[place] = node
            free[parent], free[node] = place + sizes[node], place + 1
        return order, sizes

    def outermost(self) -> Iterator[int]:
        """The nodes that have no ancestor with the same label."""
        labels, (order, sizes) = self.labels, self.depth_first(range(len(self)))
        open_until = [0] * (max(labels, default=0) + 1)
        for place, node in enumerate(order):
            if place >= open_until[labels[node]]:
                open_until[labels[node]] = place + sizes[node]
                yield node

    def cumulative(self, flat: Sequence[int]) -> dict[int, int]:
        """For each label, the sum of `flat` over the nodes whose path has it."""
        labels, inclusive = self.labels, self.inclusive(flat)
        totals = dict.fromkeys(labels, 0)
        for node in self.outermost():
            totals[labels[node]] += inclusive[node]
        return totals
