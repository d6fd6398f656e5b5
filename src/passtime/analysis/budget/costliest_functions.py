"""The costliest few functions, without demangling the half a million others of a large build."""

import heapq
import re
from collections.abc import Iterable, Sequence
from itertools import compress, filterfalse, repeat
from operator import contains

from passtime.analysis.budget.subject_figures import SubjectFigures
from passtime.analysis.budget.subjects import SubjectRow, subject_rows
from passtime.analysis.kinds import FUNCTION, Grouping, function_names, grouped, labels_of
from passtime.analysis.selection import Selection
from passtime.model.columns import scatter
from passtime.model.cxx import plain_name
from passtime.model.tables import indices

_CANDIDATES = 500
_NAMESAKES = 3000
"""`operator+` has no word to tell it by."""
_WORD = re.compile(r"\b[A-Za-z_]\w{3,}")
_NOT_IN_SYMBOLS = re.compile(
    r"operator|delete|anonymous|namespace|lambda\d*|unnamed\d*|const|volatile|noexcept|(un)?signed|void|bool|char\w*|"
    r"wchar_t|short|long|float|double|true|false|nullptr\w*|decltype|auto|allocator|(basic_)?(string|[io]+stream)|__int128"
)
"""A symbol has a letter or two for each of these."""


def costliest_functions(selection: Selection, most: int) -> list[SubjectRow]:
    """By cumulative time, which must be the selection's order.

    A function has a few names: the front end's, and one symbol or more. The costliest names tell which
    functions lead. The rest of their names are then found, since each has all of a function's words.
    """
    names = selection.profile.names
    labels = labels_of(names, FUNCTION)
    stored = list(map(names.subject_names.__getitem__, labels))

    def rows_among(some: Iterable[int]) -> list[SubjectRow]:
        shown = function_names(names, {labels[at]: stored[at] for at in some})
        return subject_rows(
            selection, FUNCTION, most, figures=SubjectFigures(selection, FUNCTION, grouped(names, shown))
        )[:most]

    if len(labels) <= _CANDIDATES:
        return rows_among(range(len(labels)))
    apart = Grouping(stored, scatter(len(names.subject_names), labels, indices(range(len(labels)))))
    costs = SubjectFigures(selection, FUNCTION, apart).cumulative_ns
    least = heapq.nlargest(_CANDIDATES, costs)[-1]
    chosen = set(compress(range(len(labels)), map(least.__le__, costs)))
    for row in rows_among(chosen):
        found: Sequence[int] = range(len(labels))
        for word in _words(row.name):
            found = list(compress(found, map(contains, map(stored.__getitem__, found), repeat(word))))
        chosen.update(heapq.nlargest(_NAMESAKES, found, key=costs.__getitem__))
    return rows_among(chosen)


def _words(name: str) -> list[str]:
    """The longest first, which are likely to be the rarest."""
    words = set(filterfalse(_NOT_IN_SYMBOLS.fullmatch, _WORD.findall(plain_name(name))))
    return sorted(words, key=len, reverse=True)
