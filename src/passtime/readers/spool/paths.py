"""Names the files and headers of a build as seen from the folder in which `run` was started."""

import os
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain

from passtime.model.includes import HEADER
from passtime.model.lineage import printable
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.tables import indices
from passtime.model.tree import ROOT

_NOT_PATHS = ("<", "(")
"""These start names such as `<built-in>` and `(other headers)`."""


def path_from(home: str, folder: str, path: str) -> str:
    """A path that a process in `folder` used, relative to `home` if it is inside that."""
    return printable(os.path.normpath(os.path.join(folder, path))).removeprefix(os.path.join(home, ""))


def real_path(folder: str, path: str) -> str:
    """The one name of a header, whatever links and `..` have led to it."""
    if path.startswith(_NOT_PATHS):
        return path
    head, name = os.path.split(os.path.join(folder, path))
    found = os.path.join(_real_folder(head), name)
    return printable(os.path.realpath(found) if os.path.islink(found) else os.path.normpath(found))


_real_folder = lru_cache(1 << 12)(os.path.realpath)


def resolve_headers(names: Names, compiles: Iterable[tuple[Process, str]], home: str) -> None:
    """clang names a header as it found it, so `./config.h` is another file in each folder.

    `compiles` has each process with its working directory. Those headers move to new nodes of the tree.
    """
    tree, resolved = names.nesting, Names()
    written = {
        label: names.subject_names[label] for label, kind in enumerate(names.subject_kinds) if kind == HEADER
    }
    relative = {label for label, name in written.items() if not name.startswith(("/", *_NOT_PATHS))}

    def rename(label: int, folder: str) -> None:
        names.subject_names[label] = real_path(folder, written[label]).removeprefix(os.path.join(home, ""))

    for label in written.keys() - relative:
        rename(label, "/")
    if not relative:
        return

    @cache
    def label_of(label: int, folder: str) -> int:
        if label in relative:
            # The old label is left without time, and its old name must not match a user's pattern.
            rename(label, folder)
        return resolved.subject_label(HEADER, names.subject_names[label])

    must_move = tree.inside(relative)
    moves: dict[str, dict[int, int]] = {}
    for process, folder in compiles:
        moved = moves.setdefault(folder, {})
        for node in set(chain(process.subjects.node, process.spans.subject_node if process.spans else ())):
            if node != ROOT and node not in moved and must_move[node]:
                target = ROOT
                for label in tree.path(node):
                    target = resolved.nesting.child(target, label_of(label, folder))
                moved[node] = len(tree) + target
        process.subjects.node = indices(map(moved.get, process.subjects.node, process.subjects.node))
        if spans := process.spans:
            spans.subject_node = indices(map(moved.get, spans.subject_node, spans.subject_node))

    nodes, labels = len(tree), len(names.subject_names)
    tree.parents.extend(ROOT if parent == ROOT else nodes + parent for parent in resolved.nesting.parents)
    tree.labels.extend(labels + label for label in resolved.nesting.labels)
    names.subject_kinds += resolved.subject_kinds
    names.subject_names += resolved.subject_names
