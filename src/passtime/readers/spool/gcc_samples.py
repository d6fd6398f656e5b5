"""The subjects of a GCC compile, from the records of launch/preload/gcc_samples.c.

Samples come in batches, in each of which subjects are numbered from 0:

    T F   a template or a function: its parent's number or -1, and its name
    W     a sample: its subject's number or -1, its weight, and its pass
    B     the end of a batch

A second file has the headers, and these:

    X     why there are no samples
    R     the source was preprocessed already, so its skipped includes are gone
    Z     the number of batches, and the CPU time that naming them took
"""

import re
from collections import Counter
from pathlib import Path

from passtime.model.lineage import printable
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.tree import ROOT
from passtime.readers.building.proportion import divide
from passtime.readers.building.tally import Tally
from passtime.readers.formats.gcc_rows import TOOL
from passtime.readers.spool.gcc_includes import read_headers
from passtime.readers.spool.include_graphs import GraphCollector
from passtime.readers.spool.records import take_records, value_of

PERIOD_NS = 1_000_000

_KINDS = {"T": "template", "F": "function"}
_NO_SUBJECTS = "GCC gave passes, but no headers, templates or functions: {}"
_OBSTACLES = {
    "unknown layout": "passtime knows how to read those from GCC 12 to 16 only.",
    "no symbols": "it was built without support for plug-ins, and so does not export its state.",
    "own timing": "its flags ask for timing of its own, such as -ftime-report.",
}
_UNNAMED = "The templates and functions of a run of GCC could not be named. Was memory or the disk full?"
_BOUNDED = (
    "Only the {} costliest subjects of each kind are kept for a process. The rest are in rows such as "
    "'(other templates)', so a subject's time can be too low. The times of passes are exact."
)
_CLONE = re.compile(r"^\*|\..*")
"""A symbol can begin with a mark, and that of a copy ends in `.isra.0` or the like."""
_ARGUMENTS = re.compile("<[^<>]*>")
_SPECIAL_MEMBER = re.compile(r"::__([cd])t_\w* ")


def add_subjects(
    process: Process, table: Path, graphs: GraphCollector, most: int | None, delete: bool
) -> int:
    """`process` has its passes, from the table at that path. Returns the time that naming took.

    `most` bounds the templates and the functions.
    """
    batches = take_records(table.with_name(f"{table.name}.samples"), delete)
    records = take_records(table.with_name(f"{table.name}.samples.end"), delete)
    if obstacle := value_of(records, "X"):
        process.warnings.append(_NO_SUBJECTS.format(_OBSTACLES.get(obstacle, obstacle)))
    if obstacle or not records or records[-1][0] != "Z":
        return 0
    batch_count, naming_ns = map(int, records[-1][1:].split())
    names, tally = graphs.names, Tally(graphs.names)
    graph = read_headers(records, graphs, tally)
    if value_of(records, "H") is not None and value_of(records, "R") is None:
        graphs.add(process, graph, records)
    if batches.count("B") == batch_count:
        if most is not None and _bound(batches, most):
            process.warnings.append(_BOUNDED.format(most))
        _share_out(_weights(batches, names), process, tally)
    else:
        process.warnings.append(_UNNAMED)
    sampled = tally.fill(Process(program=TOOL))
    process.subjects, process.tags, process.sampling_ns = sampled.subjects, sampled.tags, PERIOD_NS
    return naming_ns


def _bound(records: list[str], most: int) -> bool:
    """Renames all but the costliest subjects of each kind. Returns whether there were any."""
    cumulative = {letter: Counter[str]() for letter in _KINDS}
    chains: list[set[str]] = [set()]
    for record in records:
        number, _, text = record[1:].partition(" ")
        if record[0] in _KINDS:
            chains.append({*chains[int(number) + 1], record[0] + text})
        elif record[0] == "W":
            for subject in chains[int(number) + 1]:
                cumulative[subject[0]][subject[1:]] += int(text.partition(" ")[0])
        else:
            del chains[1:]
    kept = {
        letter: set(sorted(ns, key=lambda name: (-ns[name], name))[:most])
        for letter, ns in cumulative.items()
    }
    for index, record in enumerate(records):
        start, _, name = record.partition(" ")
        if record[0] in _KINDS and name not in kept[record[0]]:
            records[index] = f"{start} (other {_KINDS[record[0]]}s)"
    return any(len(ns) > most for ns in cumulative.values())


def _weights(records: list[str], names: Names) -> dict[str, Counter[int]]:
    """By pass and by node of the subject tree."""
    weights: dict[str, Counter[int]] = {}
    nodes = [ROOT]
    for record in records:
        number, _, text = record[1:].partition(" ")
        if record[0] in _KINDS:
            label = names.subject_label(_KINDS[record[0]], _tidy(text))
            nodes.append(names.nesting.child(nodes[int(number) + 1], label))
        elif record[0] == "W":
            weight, _, name = text.partition(" ")
            weights.setdefault(name, Counter())[nodes[int(number) + 1]] += int(weight)
        else:
            del nodes[1:]
    return weights


def _share_out(weights: dict[str, Counter[int]], process: Process, tally: Tally) -> None:
    """Each pass's time is exact, and its samples tell only how to divide it."""
    names, entered = tally.names, set[int]()
    for node, flat_ns in zip(process.calls.node, process.calls.flat_ns, strict=True):
        samples = weights.get(names.passes[names.calls.labels[node]].name, Counter())
        for subject, ns in zip(
            samples, divide(flat_ns, list(samples.values())) if samples else (), strict=True
        ):
            if subject != ROOT:
                tally.add(node, ns, subject_node=subject)
                entered.add(subject)
    for subject in names.nesting.with_ancestors(entered):
        tally.add_subject(subject, 0, None)


def _tidy(name: str) -> str:
    """A constructor that is only being tried has GCC's own name for it, `__ct_comp `."""
    if "::__" in name and (member := _SPECIAL_MEMBER.search(name)):
        owner = name[: member.start()]
        while _ARGUMENTS.search(owner):
            owner = _ARGUMENTS.sub("", owner)
        owner = owner.rpartition("::")[2]
        name = f"{name[: member.start()]}::{'~' if member[1] == 'd' else ''}{owner}{name[member.end() :]}"
    elif name.isascii() and "<" not in name and ":" not in name:
        name = _CLONE.sub("", name) or name
    return name if name.isascii() else printable(name)
