"""From the inputs that a user names (files, folders, `-`) to one profile."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from passtime.errors import InputError
from passtime.model.file import FormatError
from passtime.model.merge import merge
from passtime.model.profile import Profile
from passtime.readers import profile_file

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
    yield Profile(notices={f"Skipped {fault}" for fault in faults})


def _read_file(name: str) -> Profile:
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
        if not profile_file.recognises(data):
            raise _UnrecognisedError(f"{name}: no timing in this file. {_HOW_TO_MAKE_ONE}")
        return profile_file.read(io.BytesIO(data))
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror}).") from error
    except FormatError as error:
        raise InputError(f"{name}: {error}") from error
