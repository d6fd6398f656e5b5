"""The formats that passtime reads. Adding one takes a file in this package and a line here."""

from collections.abc import Iterator
from importlib import import_module
from typing import BinaryIO, NamedTuple, Protocol, cast

from passtime.model.profile import Profile


class Reader(Protocol):
    """A module that reads one format. traces.py is apart, because it reads many files at once."""

    def recognises(self, head: bytes) -> bool:
        """Whether a file that begins so is of this format."""

    def read(self, stream: BinaryIO, name: str) -> Profile | None:
        """None, or no processes, means that there is nothing here. A bad file raises InputError."""


class Format(NamedTuple):
    module: str
    in_logs: bool = False
    """Whether it can sit anywhere in a text file, so that it is also looked for where no head shows it."""


FORMATS = (
    Format("passtime.readers.profile_file"),
    Format("passtime.readers.gcc_sarif"),
    Format("passtime.readers.gcc", in_logs=True),
)


def readers(*, in_logs: bool) -> Iterator[Reader]:
    """Each is imported when it is first needed."""
    for entry in FORMATS:
        if entry.in_logs == in_logs:
            yield cast(Reader, import_module(entry.module))
