"""A page's address names a section and its state, as `#passes?row=clang:Frontend`. `address.js` reads it.

It holds names and no row numbers, so it opens the same thing in a page of another run, or of another `--top`.
"""

from collections.abc import Iterable
from hashlib import blake2b
from urllib.parse import quote, urlencode

from passtime.reports.distinct_names import numbered
from passtime.reports.humanize import harmless

_LONGEST_ID, _KEPT = 100, 60


def address(section: str, **state: str) -> str:
    query = urlencode(state, safe=":/,", quote_via=quote)
    return f"#{quote(section, safe='')}" + (f"?{query}" if query else "")


def id_of(name: str) -> str:
    """What stands for a name in an address. The end of a long one becomes a digest."""
    text = harmless(name)
    if len(text) <= _LONGEST_ID:
        return text
    return f"{text[:_KEPT]}~{blake2b(text.encode(), digest_size=6).hexdigest()}"


def ids_of(names: Iterable[str]) -> list[str]:
    """For the rows of a table whose names may repeat."""
    return list(map(id_of, numbered(names)))


def pass_id(tool: str, name: str) -> str:
    return id_of(f"{tool}:{name}" if tool else name)


def subject_section(kind: str) -> str:
    return id_of(f"by-{kind}")
