"""Patterns as `fnmatch.fnmatchcase` reads them, which the recorder may not import."""

_STAR = None
_Set = tuple[bool, list[tuple[str, str]]]
"""Whether it is negated, and its ranges of characters."""

_parsed: dict[str, list[_Set | None]] = {}


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern


def matches(name: str, pattern: str) -> bool:
    if pattern == "*" or not is_glob(pattern):
        return pattern in ("*", name)
    if pattern not in _parsed:
        _parsed[pattern] = _parse(pattern)
    parts = _parsed[pattern]
    part = at = 0
    after_star, star_end = None, 0  # only the latest star ever has to take more characters
    while at < len(name):
        if part < len(parts) and parts[part] is _STAR:
            part += 1
            after_star, star_end = part, at
        elif part < len(parts) and _has(parts[part], name[at]):
            part, at = part + 1, at + 1
        elif after_star is not None:
            star_end += 1
            part, at = after_star, star_end
        else:
            return False
    return all(rest is _STAR for rest in parts[part:])


def _has(part: _Set | None, character: str) -> bool:
    return part is not None and any(low <= character <= high for low, high in part[1]) != part[0]


def _parse(pattern: str) -> list[_Set | None]:
    parts: list[_Set | None] = []
    while pattern:
        first, pattern = pattern[0], pattern[1:]
        is_negated = pattern.startswith("!")
        # A set's first member may be a "]".
        if first == "[" and (end := pattern.find("]", 1 + is_negated)) > 0:
            parts.append((is_negated, _ranges(pattern[is_negated:end])))
            pattern = pattern[end + 1 :]
        else:
            parts.append(_STAR if first == "*" else (True, []) if first == "?" else (False, [(first, first)]))
    return parts


def _ranges(members: str) -> list[tuple[str, str]]:
    ranges = []
    while members:
        size = 3 if members[1:2] == "-" and len(members) > 2 else 1
        ranges.append((members[0], members[size - 1]))
        members = members[size:]
    return ranges
