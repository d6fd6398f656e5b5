"""Seeded damage to passtime's own files. tests/readers/test_every_sample.py does so to compilers' output."""

import io
import json
import random
import struct
import zlib
from array import array
from pathlib import Path

import msgspec
import pytest

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.blocks.graph import Block, Place
from passtime.blocks.unit import Function, Unit
from passtime.errors import InputError
from passtime.model import soundness
from passtime.model.lineage import Lineage, new_run
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.readers.formats import profile_file
from passtime.readers.inputs import load
from passtime.readers.spool.block_counts import add_counts
from passtime.readers.spool.recorded import add_spools, parse_all
from passtime.reports.exports import perfetto

from support.profiles import example_build

SPOOL = Path(__file__).parents[1] / "include" / "fixtures" / "spool-1.calls"
ROUNDS = 1500
EDGES = [-2, -1, 0, 1, 2, 7, 1000, 2**31 - 1, -(2**31), 2**63 - 1]


def damaged(data, chance):
    """With a byte or an aligned number changed, or cut off."""
    at, width = chance.randrange(len(data)), chance.choice([0, 1, 4, 4, 8, 8])
    if not width:
        return data[:at]
    at -= at % width
    value = chance.randrange(256) if width == 1 else chance.choice(EDGES) % 256**width
    return data[:at] + value.to_bytes(width, "little") + data[at + width :]


def change_a_value(document, chance):
    places, pending = [], [document]
    while pending:
        holder = pending.pop()
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            places.append((holder, key))
            pending += [value] * isinstance(value, dict | list)
    holder, key = chance.choice(places)
    if isinstance(old := holder[key], msgspec.msgpack.Ext) and old.data:
        holder[key] = msgspec.msgpack.Ext(old.code, damaged(bytes(old.data), chance))
    else:
        holder[key] = chance.choice([*EDGES, None, "", []])


def saved(profile):
    stream = io.BytesIO()
    profile.write(stream)
    return stream.getvalue()


def is_usable(profile):
    soundness.check(profile)
    query = Query(view="tree", by=min(profile.names.subject_kinds, default=None))
    result = budget(profile_file.read(io.BytesIO(saved(profile))), query)
    flat_ns = sum(row.flat_ns or 0 for row in result.passes)
    return result.work_ns is None or flat_ns + result.unattributed_ns == result.work_ns


def test_a_damaged_spool_gives_a_profile_that_opens():
    chance, sound = random.Random(0), SPOOL.read_bytes()
    used = struct.unpack_from("=q", sound, 8)[0]
    for _ in range(ROUNDS):
        lineage = Lineage(profile := Profile(runs=[new_run(["cc"])]))
        add_spools(parse_all([damaged(sound[:used], chance)], profile), lineage)
        lineage.finish()
        assert is_usable(profile)


def test_damaged_block_counts_give_a_profile_that_opens():
    place = Place("a.c", 3, "inner", Place("a.c", 9, "f", None))
    blocks = [Block("entry", [1]), Block("loop", [1, 2], ["add"], [place]), Block("exit", [])]
    unit = Unit("clang", "tree")
    unit.add(Function("f", blocks, "a.c", 1))
    name, description = unit.describe()
    chance = random.Random(0)
    for _ in range(ROUNDS):
        files = {f"{name}.unit": description, f"{name}-0.counts": array("Q", range(unit.size)).tobytes()}
        if chance.random() < 0.7:
            change_a_value(fields := json.loads(zlib.decompress(description)), chance)
            files[f"{name}.unit"] = zlib.compress(json.dumps(fields).encode())
        else:
            victim = chance.choice(sorted(files))
            files[victim] = damaged(files[victim], chance)
        add_counts(process := Process(program="a.out"), files, {})
        assert process.blocks or process.warnings
        assert is_usable(Profile(processes=[process]))


def test_a_profile_with_any_value_changed_is_usable_or_refused():
    chance, sound = random.Random(0), saved(example_build())
    frames, at = [], 12
    while at < len(sound):
        (size,) = struct.unpack_from("<I", sound, at)
        frames.append(zlib.decompress(sound[at + 4 : (at := at + 4 + size)]))
    for _ in range(ROUNDS):
        change_a_value(parts := list(map(msgspec.msgpack.decode, frames)), chance)
        stored = (zlib.compress(msgspec.msgpack.encode(part)) for part in parts)
        data = sound[:12] + b"".join(struct.pack("<I", len(frame)) + frame for frame in stored)
        try:
            profile = profile_file.read(io.BytesIO(data), "given")
        except InputError as error:
            assert str(error).startswith("given: ")
        else:
            assert is_usable(profile)


@pytest.mark.usefixtures("folder")
def test_a_damaged_export_is_usable_or_refused():
    chance, sound = random.Random(0), b"".join(perfetto.render(example_build(), []))
    for _ in range(ROUNDS // 5):
        Path("given").write_bytes(damaged(sound, chance))
        try:
            profile = load(["given"])
        except InputError as error:
            assert str(error).startswith("given: ")
        else:
            assert is_usable(profile)
