"""A profiler for compilers. The names in `__all__` are public; every submodule is private.

Importing this package loads nothing but its own small modules, so any stage of a compiler may use it.
"""

from passtime.errors import PasstimeError
from passtime.recorder import native as _native
from passtime.recorder.decorator import timed
from passtime.recorder.task import Task
from passtime.recording import Recording, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike

    from passtime.blocks.graph import Block
    from passtime.blocks.protocol import BlockCounters
    from passtime.public import Profile

__version__ = "0.1.0"
__all__ = [
    "Block",
    "BlockCounters",
    "PasstimeError",
    "Profile",
    "Recording",
    "Task",
    "count",
    "load",
    "record",
    "timed",
    "timer",
]

timer = _native.timer
count = _native.count


def load(*inputs: "str | PathLike[str]", strict: bool = False) -> "Profile":
    """Read files and folders as `passtime report` does, and merge them.

    Raises PasstimeError for a file that cannot be read. In a folder such a file is only a warning,
    unless `strict` is set.
    """
    from passtime.public import published
    from passtime.readers import inputs as reading

    return published(reading.load(inputs, strict=strict))


_LOADED_ON_USE = {
    "Block": "passtime.blocks.graph",
    "BlockCounters": "passtime.blocks.protocol",
    "Profile": "passtime.public",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LOADED_ON_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(_LOADED_ON_USE[name], fromlist=[name]), name)
