"""The files in which a compiler notes its subjects. launch/preload/records.h writes them."""

import os
from contextlib import suppress
from pathlib import Path


def take_records(path: Path, delete: bool) -> list[str]:
    """Each is a letter and a text. A file that is absent has none, and a cut-off record is left out."""
    data = b""
    with suppress(OSError):
        data = path.read_bytes()
        if delete:
            path.unlink()
    return [record for record in os.fsdecode(data).split("\0")[:-1] if record]


def value_of(records: list[str], letter: str) -> str | None:
    return next((record[1:] for record in records if record[0] == letter), None)
