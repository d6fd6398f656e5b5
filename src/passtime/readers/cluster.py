"""Reads and merges on a Dask cluster. The workers read the files, and only merged profiles travel."""

import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from passtime.errors import InputError, PasstimeError
from passtime.model.profile import Profile
from passtime.readers.formats import profile_file
from passtime.readers.inputs import gather, search
from passtime.readers.reading import Item, Options, Reading, combine, read

_SHARES_PER_WORKER, _LARGEST_SHARE = 4, 1000
_FAN_IN = 8

_Parcel = tuple[Reading, bytes]
"""A reading as it travels: its profile is apart, as a profile file."""


def load(address: str, inputs: Sequence[str], options: Options) -> Profile:
    if "-" in inputs:
        raise InputError("-: workers cannot read standard input. Save it where they can see it.")
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
        from distributed.comm import resolve_address
    except ImportError:
        raise PasstimeError("--scheduler needs Dask. Install passtime with its extra `cluster`.") from None
    try:
        resolve_address(address)  # a Client that fails on the address takes a minute to close
        with Client(address, set_as_default=False) as client:
            _check_workers(client, address)
            items = client.submit(_search, inputs, os.getcwd(), pure=False).result()
            return gather(items, partial(_read_all, client, options))
    except KilledWorker as error:
        raise PasstimeError(f"{address}: one task ended several workers. Do they lack memory?") from error
    except (OSError, ValueError, FutureCancelledError) as error:
        raise PasstimeError(f"{address}: the Dask cluster cannot be used ({error}).") from error


def _check_workers(client: Any, address: str) -> None:
    """A worker without passtime could not even unpack a task, and another release could read otherwise."""
    found = client.get_versions(packages=["passtime"])
    own = found["client"]["packages"]["passtime"]
    if any(worker["packages"].get("passtime") != own for worker in found["workers"].values()):
        raise PasstimeError(f"{address}: install passtime {own} on the scheduler and on every worker.")


def _read_all(client: Any, options: Options, items: Iterable[Item]) -> Reading:
    listed = list(items)
    size = min(1 + len(listed) // (_SHARES_PER_WORKER * max(len(client.nthreads()), 1)), _LARGEST_SHARE)
    shares = [listed[start : start + size] for start in range(0, len(listed), size)]
    # Files change, so no result of an earlier merge may be reused.
    # In an argument, Dask would search a list for tasks, and rebuild its tuples.
    level = [client.submit(partial(_read_share, share, options), pure=False) for share in shares]
    while len(level) > 1:
        groups = [level[start : start + _FAN_IN] for start in range(0, len(level), _FAN_IN)]
        level = [client.submit(_combine, *group, pure=False) for group in groups]
    return _unpacked(level[0].result())


def _search(inputs: Sequence[str], base: str) -> list[Item]:
    return list(search(inputs, base))


def _read_share(share: list[Item], options: Options) -> _Parcel:
    return _packed(read(share, options))


def _combine(*parcels: _Parcel) -> _Parcel:
    return _packed(combine(map(_unpacked, parcels)))


def _packed(reading: Reading) -> _Parcel:
    stream = io.BytesIO()
    reading.profile.write(stream)
    return replace(reading, profile=Profile()), stream.getvalue()


def _unpacked(parcel: _Parcel) -> Reading:
    return replace(parcel[0], profile=profile_file.read(io.BytesIO(parcel[1])))
