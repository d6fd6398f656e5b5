"""How a line of folded stacks names tools, and spells names that the format has no room for.

    tool=numba;lower;tool=python;garbage collection 1200

Only a line that begins with a tool is read so.
"""

import re

TOOL = "tool="
UNATTRIBUTED = "(unattributed)"

_EMPTY = r"\&"
_AWKWARD = re.compile(
    r"[;\\\x00-\x1f\x7f-\xa0\u2028-\u202e\u2066-\u2069\ufeff]|^\s|\s\Z"
    r"|\s(?=\d+(?:\.\d*)?\Z)"  # flamegraph.pl takes a second figure for a differential
    rf"|^(?:(?={TOOL})|(?={re.escape(UNATTRIBUTED)}\Z))."
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u(?!d[89a-f])([0-9a-f]{4})|&)")


def escaped(name: str) -> str:
    return _AWKWARD.sub(lambda match: _escape(ord(match[0])), name) or _EMPTY


def unescaped(frame: str) -> str:
    return _ESCAPE.sub(lambda match: "" if match[0] == _EMPTY else chr(int(match[1] or match[2], 16)), frame)


def _escape(code: int) -> str:
    return rf"\x{code:02x}" if code < 0x100 else rf"\u{code:04x}"
