"""The names of a large build's subjects, which take longer to turn into strings than to report on."""

from collections.abc import Iterator, MutableSequence, Sequence
from functools import cached_property
from typing import Any, Protocol

from passtime.model import columns
from passtime.model.columns import Column
from passtime.model.tables import indices


class Store(Protocol):
    """Where a reader has left them."""

    def some(self, labels: Column) -> list[str]: ...

    def collapse(self, labels: Column) -> tuple[Column, list[str]]:
        """As `columns.collapse`."""

    def drain(self) -> list[str]:
        """All of them, after which the store is empty."""


class StoredTexts(MutableSequence[str]):
    """A list that is made only once something changes it, or reads all of it."""

    def __init__(self, store: Store, size: int) -> None:
        self.store: Store | None = store
        self._size = size

    @cached_property
    def data(self) -> list[str]:
        store, self.store = self.store, None
        return store.drain() if store else []

    def __len__(self) -> int:
        return self._size if self.store else len(self.data)

    def __getitem__(self, at: Any) -> Any:
        if self.store and isinstance(at, int):
            return self.store.some(indices([range(self._size)[at]]))[0]
        return self.data[at]

    def __setitem__(self, at: Any, text: Any) -> None:
        self.data[at] = text

    def __delitem__(self, at: Any) -> None:
        del self.data[at]

    def insert(self, index: int, value: str) -> None:
        self.data.insert(index, value)

    def __iter__(self) -> Iterator[str]:
        return iter(self.data)

    def __eq__(self, other: object) -> bool:
        return self.data == other

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return list, (self.data,)


def texts_at(texts: Sequence[str], labels: Column) -> list[str]:
    if isinstance(texts, StoredTexts):
        if texts.store:
            return texts.store.some(indices(labels))
        texts = texts.data
    return list(map(texts.__getitem__, labels))


def collapsed_at(texts: Sequence[str], labels: Column) -> tuple[Column, list[str]]:
    """`columns.collapse` of `texts_at`."""
    if isinstance(texts, StoredTexts) and texts.store:
        return texts.store.collapse(indices(labels))
    return columns.collapse(texts_at(texts, labels))


class TextsAt(Sequence[str]):
    """`texts_at`, for when few of them will be read."""

    def __init__(self, texts: Sequence[str], labels: Column) -> None:
        self._texts, self._labels = texts, labels

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, at: Any) -> Any:
        return self._texts[self._labels[at]]

    def __iter__(self) -> Iterator[str]:
        return iter(texts_at(self._texts, self._labels))
