"""From the inputs that a user names (files, folders, `-`) to one profile."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from passtime.errors import InputError
from passtime.model.file import FormatError
from passtime.model.merge import merge
from passtime.model.profile import Profile
from passtime.readers import profile_file

_HEAD_BYTES = 4096
_HOW_TO_MAKE_ONE = "Make a profile with `passtime run -- COMMAND`."


class _UnrecognisedError(InputError):
    """An error for a named file, but no matter for one found in a folder."""


def load(inputs: Sequence[str | os.PathLike[str]], *, strict: bool = False) -> Profile:
    """Read and merge all inputs. A bad file found in a folder is a warning, unless `strict` is set."""
    return merge(profile for name in inputs for profile in _read_input(os.fspath(name), strict))


def _read_input(name: str, strict: bool) -> Iterator[Profile]:
    if not os.path.isdir(name):
        yield _read_file(name)
        return
    found, faults = 0, []
    for path in sorted(path for path in Path(name).rglob("*") if path.is_file()):
        try:
            yield _read_file(str(path))
            found += 1
        except _UnrecognisedError:
            pass
        except InputError as error:
            if strict:
                raise
            faults.append(error)
    if not found:
        raise faults[0] if faults else InputError(f"{name}: no timing in this folder. {_HOW_TO_MAKE_ONE}")
    # A file name that is not UTF-8 must be escaped before JSON or a profile file can hold it.
    yield Profile(notices={f"Skipped {fault}".encode(errors="backslashreplace").decode() for fault in faults})


def _opened(name: str) -> AbstractContextManager[BinaryIO]:
    if name != "-":
        return open(name, "rb")
    if sys.stdin is None:
        raise InputError("-: standard input is closed.")
    return nullcontext(sys.stdin.buffer)


def _read_file(name: str) -> Profile:
    try:
        with _opened(name) as stream:
            # A build folder is full of large files that are none of our business.
            head = stream.read(_HEAD_BYTES)
            if not profile_file.recognises(head):
                raise _UnrecognisedError(f"{name}: no timing in this file. {_HOW_TO_MAKE_ONE}")
            return profile_file.read(io.BytesIO(head + stream.read()))
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror}).") from error
    except FormatError as error:
        raise InputError(f"{name}: {error}") from error
