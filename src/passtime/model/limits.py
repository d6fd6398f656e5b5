"""How much input passtime takes. docs/formats.md lists these, and those of readers/fold/fault.h."""

from typing import NamedTuple

_MIB = 1 << 20


class LimitError(Exception):
    """The message names the limit and the remedy. Whoever opened the file puts its name in front."""


class Limit(NamedTuple):
    most: int
    what: str
    remedy: str

    def error(self) -> LimitError:
        return LimitError(
            f"it has more than {self.most:,} {self.what}, which is passtime's limit. {self.remedy}"
        )

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise self.error()


PIPE_BYTES = Limit(4096 * _MIB, "bytes from a pipe", "Save it as a file, and name that.")
DEVICE_BYTES = Limit(64 * _MIB, "bytes from a device", "Name a file, a folder or a pipe.")
DOCUMENT_BYTES = Limit(256 * _MIB, "bytes of JSON", "Have the compiler write its report as text.")
SELF_PROFILE_BYTES = Limit(2048 * _MIB, "bytes", "Record less with -Z self-profile-events.")
LINE_BYTES = Limit(32 * _MIB, "bytes in one line", "If it is a log, shorten its lines with `cut -b -100000`.")
NAME_BYTES = Limit(16 * _MIB, "bytes in one name", "Shorten the name, or leave its rows out.")
DEPTH = Limit(20_000, "passes inside one another", "Leave out the deepest rows.")
DOCUMENT_DEPTH = Limit(
    400, "passes inside one another in JSON", "Have the compiler write its report as text (GHC: +RTS -pa)."
)


class Expansion(NamedTuple):
    """No stretch of compressed data may give more than `ratio` times its size, plus `grace` bytes.

    Deflate reaches 1,030 times on one repeated byte, and 400 on a repeated line of 30.
    """

    ratio: int
    grace: int
    remedy: str = "If you trust it, unpack it first."


SEARCHED = Expansion(200, 512 * _MIB)
"""For text that is only searched, and takes no memory."""
TRACE = Expansion(200, 128 * _MIB)
PARSED = Expansion(200, 16 * _MIB)
"""For what becomes Python's objects, which are many times its size."""
PROFILE = PARSED._replace(remedy="passtime writes no such file, so make the profile again.")


class Meter:
    """Holds one stream to an Expansion. A plain beginning saves up nothing for a bomb that follows it."""

    def __init__(self, expansion: Expansion) -> None:
        self._expansion = expansion
        self._credit = expansion.grace

    def count(self, stored: int, given: int) -> None:
        """Count that many more bytes of compressed data, and that many more of what they hold."""
        ratio, grace, remedy = self._expansion
        self._credit = min(self._credit + ratio * stored - given, grace)
        if self._credit < 0:
            raise LimitError(
                f"it unpacks to more than {ratio} times its size, which is passtime's limit "
                f"against compression bombs. {remedy}"
            )
