"""The call tree, for the treemap and the icicle."""

from passtime.analysis.budget.call_tree import costliest
from passtime.analysis.calls import Calls
from passtime.analysis.selection import Selection
from passtime.model.code import CODE, CODE_TOOL
from passtime.model.names import Pass
from passtime.reports.html.addresses import address, pass_id
from passtime.reports.html.links import Links

_CODE_LABEL = 48


class TreeData:
    """What `total_ns` has beyond a tree is unattributed. A tree keeps `most` nodes."""

    def __init__(self, links: Links, total_ns: int, most: int | None) -> None:
        self._links, self._total_ns, self.most = links, total_ns, most
        self._drawn: set[Pass] = set()

    def of(self, selection: Selection, calls: Calls) -> dict[str, object]:
        """The nodes of a renumbered tree that have the largest share of any measure.

        Figures are by the name of their measure. What a node has beyond its flat figure and its children was
        left out. A node's `pass` is a place in `passes`.
        """
        tree, cost = calls.tree, selection.measure.name
        flat = {cost: calls.flat_ns, **{extra.name: calls.known(extra) for extra in calls.extras}}
        cumulative = {name: tree.inclusive(column) for name, column in flat.items()}
        totals = {name: sum(column) for name, column in flat.items()}
        shares = ([amount / (totals[name] or 1) for amount in column] for name, column in cumulative.items())
        kept = costliest(list(map(max, zip(*shares, strict=True))), self.most or len(tree))
        places = {node: place for place, node in enumerate(kept)}
        keys: dict[Pass, int] = {}
        nodes = [
            {
                "parent": places.get(tree.parents[node]),
                "pass": keys.setdefault(selection.names.passes[tree.labels[node]], len(keys)),
                "count": calls.count[node],
                "flat": {name: column[node] for name, column in flat.items()},
                "cumulative": {name: column[node] for name, column in cumulative.items()},
            }
            for node in kept
        ]
        self._drawn.update(keys)
        rest = max(self._total_ns - totals[cost], 0)
        return {
            "nodes": nodes,
            "passes": self._described(list(keys)),
            "flat": {cost: rest},
            "cumulative": totals | {cost: totals[cost] + rest},
        }

    def address_of(self, key: Pass) -> str | None:
        """Of its costliest node, if a tree so far has one."""
        return address("overview", find=pass_id(*key)) if key in self._drawn else None

    def _described(self, keys: list[Pass]) -> list[object]:
        functions = [key.name for key in keys if key.tool == CODE_TOOL]
        code = dict(zip(functions, self._links.to_subjects(CODE, functions, _CODE_LABEL), strict=True))
        return [
            {
                **(code[key.name] if key.tool == CODE_TOOL else self._links.to_pass(key)).fields(),
                "id": pass_id(*key),
                "tool": key.tool,
                "is_code": key.tool == CODE_TOOL,
            }
            for key in keys
        ]
