"""The subjects and tags of a large profile file, which stay compressed until something reads them."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from passtime.model.tables import Tags, Times

_Table = TypeVar("_Table", Times, Tags)


def _load(table: Times | Tags, name: str) -> Any:
    """Python asks only for a field that is not set."""
    if name not in table.__struct_fields__:
        raise AttributeError(name)
    loaded = vars(table)["read"]()
    for field in table.__struct_fields__:
        setattr(table, field, getattr(loaded, field))
    vars(table).clear()
    return getattr(table, name)


def _pickled(table: Times | Tags) -> tuple[type, tuple[Any, ...]]:
    return type(table).__bases__[0], tuple(getattr(table, field) for field in table.__struct_fields__)


class _StoredTimes(Times, dict=True):
    __getattr__, __reduce__ = _load, _pickled


class _StoredTags(Tags, dict=True):
    __getattr__, __reduce__ = _load, _pickled


def stored(kind: type[_Table], read: Callable[[], _Table]) -> _Table:
    table: Any = (_StoredTimes if kind is Times else _StoredTags)(*_NO_COLUMNS[kind])
    for field in kind.__struct_fields__:
        delattr(table, field)
    table.read = read
    return cast(_Table, table)


_NO_COLUMNS: dict[type, list[Any]] = {kind: [None] * len(kind.__struct_fields__) for kind in (Times, Tags)}


def glanced_at(table: _Table) -> _Table:
    """For one sweep over all processes. A table that is still compressed stays so."""
    read = getattr(table, "__dict__", {}).get("read")
    return table if read is None else cast(_Table, read())
