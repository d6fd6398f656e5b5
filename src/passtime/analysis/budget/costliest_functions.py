"""The costliest few functions, without demangling the half a million others of a large build."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, filterfalse, repeat
from operator import contains

from passtime.analysis.budget.subject_figures import SubjectFigures
from passtime.analysis.budget.subjects import SubjectRow, subject_rows
from passtime.analysis.kinds import FUNCTION, apart, function_names, grouped, labels_of
from passtime.analysis.selection import Selection
from passtime.model.columns import leading
from passtime.model.cxx import plain_name
from passtime.model.texts import texts_at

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
    stored, each = (
        texts_at(names.subject_names, labels),
        SubjectFigures(selection, FUNCTION, apart(names, labels)),
    )

    def rows_among(some: Iterable[int]) -> list[SubjectRow]:
        grouping = grouped(len(labels), function_names(names, {at: stored[at] for at in some}))
        figures = SubjectFigures(selection, FUNCTION, grouping, within=each)
        return subject_rows(selection, FUNCTION, most, figures=figures)[:most]

    if len(labels) <= _CANDIDATES:
        return rows_among(range(len(labels)))
    costs = each.cumulative_ns
    chosen = set(leading(costs, _CANDIDATES))
    for row in rows_among(chosen):
        found: Sequence[int] = range(len(labels))
        texts = stored
        for word in _words(row.name):
            has_word = list(map(contains, texts, repeat(word)))
            found, texts = list(compress(found, has_word)), list(compress(texts, has_word))
        chosen.update(sorted(found, key=costs.__getitem__, reverse=True)[:_NAMESAKES])
    return rows_among(chosen)


def _words(name: str) -> list[str]:
    """The longest first, which are likely to be the rarest."""
    words = set(filterfalse(_NOT_IN_SYMBOLS.fullmatch, _WORD.findall(plain_name(name))))
    return sorted(words, key=len, reverse=True)
