"""From the inputs that a user names (files, folders, `-`) to one profile."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from passtime.errors import InputError
from passtime.model.lineage import printable
from passtime.model.profile import Profile
from passtime.model.timeline import Timeline
from passtime.readers.files import HOW_TO_MAKE_TIMING
from passtime.readers.formats import ninja_log
from passtime.readers.reading import Item, Options, Origin, Reading, combine, read
from passtime.readers.spool import manifest

_BESIDE_NINJA = "Ninja's log covers whole commands, so their time in other inputs is counted twice."


def load(
    inputs: Sequence[str | os.PathLike[str]],
    *,
    strict: bool = False,
    unit_ns: int = 1,
    max_subjects: int | None = None,
    timeline: Timeline | None = None,
) -> Profile:
    """Read and merge all inputs. The arguments are those of `Options`."""
    options = Options(strict, unit_ns, max_subjects, timeline)
    profile = gather(search(os.fspath(name) for name in inputs), lambda items: read(items, options))
    profile.general_warnings.update(timeline.finish() if timeline else ())
    return profile


def search(names: Iterable[str], base: str = "") -> Iterator[Item]:
    """The files of the inputs, in order. `base` is the folder that names are relative to."""
    for name in names:
        origin = Origin(name, name != "-" and os.path.isdir(os.path.join(base, name)))
        if not origin.is_folder:
            _check_was_saved(name, base)
            yield Item(origin, name, base)
            continue
        yield Item(origin, None, base)
        skipped = len(os.path.join(base, name)) - len(name)
        unlisted: list[OSError] = []
        for folder, folders, files in os.walk(os.path.join(base, name), onerror=unlisted.append):
            folders.sort()
            if manifest.NAME in files:  # the rest is read with it
                files = [manifest.NAME]
            paths = filter(os.path.isfile, (os.path.join(folder, file) for file in sorted(files)))
            yield from (Item(origin, path[skipped:], base) for path in paths)
        # Reading these fails for the same reason, and is reported as for a file.
        yield from (Item(origin, error.filename[skipped:], base) for error in unlisted)


def _check_was_saved(name: str, base: str) -> None:
    is_missing = name.endswith(".passtime") and not os.path.lexists(os.path.join(base, name))
    if is_missing and (spool := manifest.latest_unfinished()):
        raise InputError(
            f"{name}: there is no such file. A run in this folder has not finished, or was killed. "
            f"For what it has so far, use: passtime report {spool}"
        )


def gather(items: Iterable[Item], read_all: Callable[[Iterable[Item]], Reading]) -> Profile:
    """`read_all` may do its work anywhere and in any parts. What takes knowing the whole is done here."""
    reading = read_all(items)
    # Ninja's log times the same compiles as whatever else its folder holds.
    if last := [
        item._replace(is_last_resort=True) for item in reading.put_off if item.origin not in reading.found
    ]:
        reading = combine([reading, read_all(last)])
    profile = reading.profile
    for origin, errors in reading.errors.items():
        if origin in reading.found:
            profile.general_warnings.update(printable(f"Skipped {error}") for error in errors)
        elif errors:
            raise InputError(errors[0])
        else:
            excuses = "".join(f" {error}" for error in sorted(reading.broken_plugins))
            place = "folder" if origin.is_folder else "archive"
            raise InputError(f"{origin.name}: no timing in this {place}. {HOW_TO_MAKE_TIMING}{excuses}")
    profile.measure()  # raises if some inputs count time and others instructions
    profile.general_warnings |= reading.broken_plugins
    sources = {process.source for process in profile.processes}
    if ninja_log.SOURCE in sources and len(sources) > 1:
        profile.general_warnings.add(_BESIDE_NINJA)
    return profile
