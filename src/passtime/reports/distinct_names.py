"""Short labels for names that are shown side by side, such that no two are alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from os.path import commonprefix

from passtime.reports.short_names import short_name

_SEPARATOR = re.compile(r"[/\\](?=.)")
_LAST_WORD = re.compile(r"\w*$")
_CLUE = 22


def distinct_labels(names: Iterable[str], length: int) -> dict[str, str]:
    """Names that would be cut to the same label get a clue: the piece at which they part."""
    labels = {name: short_name(name, length) for name in names}
    if not (groups := list(_alike(labels))):
        return labels
    for group in groups:
        for name, place in _partings(group).items():
            if labels[name] != name:
                start = place - len(_LAST_WORD.findall(name[max(place - length // 6, 0) : place])[0])
                clue = name[start : start + min(_CLUE, length // 2)]
                head = short_name(labels[name], length - len(clue) - len(" [...]"))
                labels[name] = f"{head} [...{clue}]" if clue else head
    return dict(zip(labels, numbered(labels.values()), strict=True))


def path_labels(paths: Iterable[str]) -> dict[str, str]:
    """The last part of each path, with as many of its folders as tell it from the others."""
    starts = {path: [0, *(found.end() for found in _SEPARATOR.finditer(path))] for path in paths}
    labels = {path: path[places.pop() :] for path, places in starts.items()}
    pending = labels
    while pending := {
        path: path[starts[path].pop() :] for group in _alike(pending) for path in group if starts[path]
    }:
        labels |= pending
    return labels


def numbered(names: Iterable[str]) -> Iterator[str]:
    """The second of a name becomes `name #2`, and so on."""
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"


def _alike(labels: Mapping[str, str]) -> Iterator[list[str]]:
    groups = defaultdict[str, list[str]](list)
    for name, label in labels.items():
        groups[label].append(name)
    return (group for group in groups.values() if len(group) > 1)


def _partings(names: Iterable[str]) -> dict[str, int]:
    """For each name, the first place by which it differs from all the others."""
    places: dict[str, int] = {}
    for pair in pairwise(sorted(names)):
        shared = len(commonprefix(pair))  # noqa: RUF071 (they are not paths)
        places |= {name: max(places.get(name, 0), shared) for name in pair}
    return places
