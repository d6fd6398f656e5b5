"""The C recorder folds recursion into the same paths as `Tree.enter`, which the readers use."""

from collections import Counter

from hypothesis import example, given, settings
from hypothesis import strategies as st

import passtime
from passtime.model.tree import ROOT, Tree

PASSES, TASKS = ["A", "B", "C"], ["S", "T"]
SUBJECTS = [("function", "f"), ("function", "g"), ("file", "f"), ("file", "h"), ("module", "m")]
LEAVE = None
seeded = settings(derandomize=True, max_examples=150)


def scripts(labels):
    """Each step opens a label or leaves the innermost. Most open, so that the stack gets deep."""
    return st.lists(st.sampled_from([*labels, *labels, LEAVE, LEAVE, LEAVE]), min_size=12, max_size=60)


def recorded(script, region):
    with passtime.record() as recording:
        opened = []
        for step in [*script, *[LEAVE] * len(script)]:
            if step is not LEAVE:
                opened.append(region(step))
                opened[-1].__enter__()
            elif opened:
                opened.pop().__exit__(None, None, None)
    (process,) = recording.profile.processes
    return recording.profile.names, process


def entries_in_python(script, labels, group, counts_repeats):
    """How often each path is entered. `counts_repeats` is for an entry that leaves the path as it was."""
    tree, nodes, entries = Tree(), [ROOT], Counter()
    for step in script:
        if step is not LEAVE:
            nodes.append(tree.enter(nodes[-1], labels.index(step), lambda label: group(labels[label])))
            if counts_repeats or nodes[-1] != nodes[-2]:
                entries[tuple(labels[label] for label in tree.path(nodes[-1]))] += 1
        elif nodes[1:]:
            nodes.pop()
    return entries


def entries_in(table, tree, labels):
    rows = zip(table.node, table.count, strict=True)
    return {tuple(labels[label] for label in tree.path(node)): count for node, count in rows if count}


@seeded
@given(scripts(PASSES + TASKS))
@example(list("ASBTASBTAS"))
def test_passes_and_tasks_fold_alike(script):
    names, process = recorded(script, lambda name: (passtime.Task if name in TASKS else passtime.timer)(name))
    entries = entries_in(process.calls, names.calls, [name for _, name in names.passes])
    # Python's own rows, such as a garbage collection, come when they will.
    own = {path: count for path, count in entries.items() if set(path) <= {*PASSES, *TASKS}}
    assert own == entries_in_python(script, PASSES + TASKS, TASKS.__contains__, counts_repeats=True)


@seeded
@given(scripts(SUBJECTS))
@example(SUBJECTS * 3)
def test_subjects_of_several_kinds_fold_alike(script):
    names, process = recorded(script, lambda subject: passtime.timer("pass", subject[1], kind=subject[0]))
    labels = list(zip(names.subject_kinds, names.subject_names, strict=True))
    expected = entries_in_python(script, SUBJECTS, lambda subject: subject[0], counts_repeats=False)
    assert entries_in(process.subjects, names.nesting, labels) == expected
