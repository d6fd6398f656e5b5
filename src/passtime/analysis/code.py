"""Sampled stacks as part of a call tree, for the views that zoom from a pass into its code."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from passtime.analysis.calls import Calls, reshaped, sum_calls
from passtime.analysis.kinds import shown_names
from passtime.analysis.selection import Selection
from passtime.model.code import CODE, CODE_TOOL
from passtime.model.process import Process
from passtime.model.stack_text import UNATTRIBUTED
from passtime.model.tree import ROOT

_TRUNK_SHARE = 0.9
"""The callers that so much of a pass's time has in common only lead to the pass, and are left out."""


class CallsWithCode:
    """A pass's flat time is divided among its stacks, so the tree still adds up to the work.

    The selection's names gain a pass for each function, and one for each program's unattributed time.
    """

    def __init__(self, selection: Selection) -> None:
        self._selection, names = selection, selection.profile.names
        shown = shown_names(selection.profile, CODE) if CODE in names.by_kind() else {}
        self._labels = {old: selection.names.pass_label(CODE_TOOL, name) for old, name in shown.items()}
        self._is_code = names.nesting.inside(shown) if shown else []

    def of(self, processes: Sequence[Process]) -> Calls:
        selection = self._selection
        calls = sum_calls(selection, processes)
        if not self._labels or selection.query.subjects:
            return calls
        _, moved = reshaped(selection, set[int]().union(*(process.calls.node for process in processes)))
        stacks = defaultdict[int, Counter[int]](Counter)
        for process in processes:
            outside = self._stacks_of(process)
            for node, stack, ns in zip(
                process.tags.node, process.tags.subject_node, process.tags.flat_ns, strict=True
            ):
                if self._is_code[stack]:
                    stacks[moved.get(node, ROOT)][stack] += ns
                    outside[stack] -= ns
            if unattributed_ns := selection.unattributed_ns(process):
                rest = _add(
                    calls, ROOT, selection.names.pass_label(process.program, UNATTRIBUTED), unattributed_ns
                )
                stacks[rest].update(+outside)
        for node, times in stacks.items():
            if node != ROOT and times.total():
                self._divide(calls, node, times)
        return calls

    def _stacks_of(self, process: Process) -> Counter[int]:
        times = Counter[int]()
        for stack, ns in zip(process.subjects.node, process.subjects.flat_ns, strict=True):
            if self._is_code[stack]:
                times[stack] += ns
        return times

    def _divide(self, calls: Calls, node: int, times: Counter[int]) -> None:
        nesting, flat_ns, total = self._selection.profile.names.nesting, calls.flat_ns[node], times.total()
        nodes, inclusive = sorted(nesting.with_ancestors(times)), Counter(times)
        for each in reversed(nodes):
            inclusive[nesting.parents[each]] += inclusive[each]
        places = {ROOT: node}
        for each in nodes:
            parent, label = nesting.parents[each], self._labels.get(nesting.labels[each])
            is_trunk = label is not None and inclusive[each] >= _TRUNK_SHARE * total
            if is_trunk and not times[each]:
                continue
            if not is_trunk and parent not in places:  # A stack starts where it leaves the trunk.
                places[parent] = _add(calls, node, self._labels[nesting.labels[parent]], 0)
            above = node if is_trunk else places[parent]
            share_ns = flat_ns * times[each] // total
            places[each] = above if label is None else _add(calls, above, label, 0)
            calls.flat_ns[places[each]] += share_ns
            calls.flat_ns[node] -= share_ns


def _add(calls: Calls, parent: int, label: int, flat_ns: int) -> int:
    node = calls.tree.child(parent, label)
    if node == len(calls.flat_ns):
        calls.flat_ns.append(0)
        for column in (calls.count, *calls.extras.values()):
            column.append(None)
    calls.flat_ns[node] += flat_ns
    return node
