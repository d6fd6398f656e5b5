"""The names of native functions, from the symbols of an ELF file and of its separate debug file."""

import os
import re
import sys
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress, count
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import NoteSection, Section

DEBUG_FOLDER = Path("/usr/lib/debug")

_FUNCTION_TYPES = (2, 10)
"""STT_FUNC and STT_GNU_IFUNC."""
_COPY = re.compile(r"(\.(cold|part|isra|constprop|lto_priv|localalias|llvm|specialized)(\.\d+)?)+$|@.*")
"""What an optimiser adds to the name of a piece or a copy of a function, or a linker to tell its version."""


def function_names(path: str, changed_ns: int, addresses: Iterable[int]) -> dict[int, str]:
    """For those of the addresses that a symbol covers, unless the file has been changed since."""
    wanted, found = sorted(addresses), dict[int, list[str]]()
    # pyelftools has no one class for all that a damaged file makes it raise.
    with suppress(Exception), open(path, "rb") as stream:
        if os.fstat(stream.fileno()).st_mtime_ns == changed_ns:
            own = ELFFile(stream)
            _add_symbols(own, wanted, found)
            if debug_file := next(_debug_files(own, Path(path).resolve()), None):
                with debug_file.open("rb") as debug_stream:
                    _add_symbols(ELFFile(debug_stream), wanted, found)
    # Of `malloc` and `__libc_malloc`, the first is the one that people know.
    return {at: min(names, key=lambda n: (n.startswith("__"), len(n), n)) for at, names in found.items()}


def _sections(file: ELFFile, *types: str) -> Iterator[Section]:
    """Looking one up by name would parse every section, and a hash table takes longer than all else here."""
    for number in range(file.num_sections()):
        with suppress(ELFError):
            yield file.get_section(number, types)


def _debug_files(own: ELFFile, path: Path) -> Iterator[Path]:
    """Where GDB looks for them."""
    sections = {section.name: section for section in _sections(own, "SHT_NOTE", "SHT_PROGBITS")}
    notes = sections.get(".note.gnu.build-id")
    for note in notes.iter_notes() if isinstance(notes, NoteSection) else ():
        build_id = note["n_desc"]
        if (by_id := DEBUG_FOLDER / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug").is_file():
            yield by_id
    if link := sections[".gnu_debuglink"].data() if ".gnu_debuglink" in sections else b"":
        for folder in (path.parent, path.parent / ".debug", DEBUG_FOLDER.joinpath(*path.parts[1:-1])):
            linked = folder / os.fsdecode(link.partition(b"\0")[0])
            if linked.is_file() and _checksum(linked) == int.from_bytes(link[-4:], sys.byteorder):
                yield linked


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as stream:
        while part := stream.read(1 << 20):
            checksum = zlib.crc32(part, checksum)
    return checksum


def _add_symbols(file: ELFFile, wanted: list[int], found: dict[int, list[str]]) -> None:
    """A compiler has 100,000 symbols, and pyelftools would take seconds to make an object of each."""
    table = max(_sections(file, "SHT_SYMTAB", "SHT_DYNSYM"), key=lambda each: each.data_size, default=None)
    if table is None:
        return
    words = memoryview(table.data()).cast("Q")
    texts = file.get_section(table["sh_link"]).data()
    heads, starts, sizes = words[0::3], words[1::3].tolist(), words[2::3]
    ordered = sorted(starts)
    inside: dict[int, list[int]] = {}
    for address in wanted:
        inside.setdefault(ordered[bisect_right(ordered, address) - 1], []).append(address)
    for number in compress(count(), map(inside.__contains__, starts)):
        at, kind = heads[number] & 0xFFFFFFFF, heads[number] >> 32 & 0xF
        for address in inside[starts[number]] if kind in _FUNCTION_TYPES else ():
            if 0 <= address - starts[number] < sizes[number]:
                name = texts[at : texts.index(0, at)].decode(errors="replace")
                found.setdefault(address, []).append(_COPY.sub("", name))
