"""The metadata of rustc's self-profile. fold/rustc.h reads its events."""

from itertools import pairwise
from pathlib import PurePath

import msgspec

from passtime.model.process import Source
from passtime.readers.formats.trace_process import Folded

MAGIC = b"MMPD"

_SOURCE = Source("rustc self-profile", "wall", resolution_ns=1, nested=True)
_LATEST_NS = 1 << 62


class _Counter(msgspec.Struct):
    name: str = "wall-time"


class _Metadata(msgspec.Struct):
    start_time: int | None = None
    process_id: int | None = None
    cmd: str = ""
    counter: _Counter = msgspec.field(default_factory=_Counter)


def with_metadata(folded: Folded) -> Folded:
    """Fill in what a self-profile's metadata tells. Raises ValueError if its figures are not times."""
    try:
        metadata = msgspec.json.decode(folded.metadata or "{}", type=_Metadata)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError("the self-profile is damaged (its metadata cannot be read).") from error
    if metadata.counter.name != "wall-time":
        raise ValueError(
            f"the self-profile counts {metadata.counter.name!r}, not time. Leave out -Z self-profile-counter."
        )
    words = metadata.cmd.split()
    file = next((word for word in words if word.endswith(".rs")), "")
    return folded._replace(
        source=_SOURCE,
        pid=str(metadata.process_id),
        file=file,
        crate=_crate_of(words, file),
        epoch_ns=metadata.start_time if 0 <= (metadata.start_time or 0) < _LATEST_NS else None,
    )


def _crate_of(words: list[str], file: str) -> str:
    parts = (part for word in words for part in word.split("=", 1))
    named = next((value for option, value in pairwise(parts) if option == "--crate-name"), None)
    return named or PurePath(file).stem.replace("-", "_")
