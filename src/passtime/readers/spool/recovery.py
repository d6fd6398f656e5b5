"""Reads the spool that is left when passtime itself was killed. Nothing in it is changed."""

from pathlib import Path

from passtime.errors import InputError
from passtime.model import soundness
from passtime.model.profile import Profile
from passtime.readers.spool import manifest
from passtime.readers.spool.collector import Collector

UNFINISHED = (
    "This is what is left of a run that passtime did not finish. It has the compiles that have ended so far, "
    "and no timeline."
)


def read(path: Path) -> Profile:
    """`path` is that of the manifest."""
    try:
        collector = Collector(path.parent, manifest.load(path), is_owner=False)
        collector.take_events()
        profile = collector.finish(None)
        soundness.check(profile)
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read ({error.strerror}).") from error
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise InputError(f"{path.parent}: what is left of this run is damaged ({error}).") from error
    profile.general_warnings.add(UNFINISHED)
    return profile
