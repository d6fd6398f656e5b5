"""GCC's time report inside its SARIF diagnostics, where times are not rounded and the source is named."""

import posixpath
from typing import Annotated, BinaryIO
from urllib.parse import unquote

from msgspec import Meta, Struct, field

from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import UNKNOWN
from passtime.readers import documents
from passtime.readers.formats.gcc_rows import NO_TOTAL, TOOL, TOTAL, Rows, Total, to_process

_RESOLUTION_NS = 1000
"""GCC prints six significant digits."""

_Seconds = Annotated[float, Meta(ge=0, le=1e9)]


class _Elapsed(Struct):
    wall: _Seconds
    user: _Seconds | None = None
    sys: _Seconds | None = None
    ggc_mem: Annotated[int, Meta(ge=0, le=1 << 56)] = UNKNOWN


class _Timevar(Struct):
    name: str
    elapsed: _Elapsed


class _Report(Struct):
    timevars: list[_Timevar]


class _Properties(Struct):
    report: _Report | None = field(default=None, name="gcc/timeReport")


class _Invocation(Struct):
    arguments: list[str] = []
    properties: _Properties = field(default_factory=_Properties)


class _Location(Struct):
    uri: str = ""


class _Artifact(Struct):
    location: _Location = field(default_factory=_Location)
    roles: list[str] = []


class _Driver(Struct):
    version: str | None = None


class _Tool(Struct):
    driver: _Driver = field(default_factory=_Driver)


class _Run(Struct):
    tool: _Tool = field(default_factory=_Tool)
    invocations: list[_Invocation] = []
    artifacts: list[_Artifact] = []


class _Log(Struct):
    runs: list[_Run]


def recognises(head: bytes) -> bool:
    """Whether this is SARIF from GCC. A long command line can put the report itself beyond the head."""
    is_gcc = b'"gcc/timeReport"' in head or (b"sarif" in head and b'"GNU ' in head)
    return is_gcc and head.lstrip().startswith(b"{")


def read(stream: BinaryIO, name: str) -> Profile:
    """One process for each invocation that has a report. There may be none."""
    log = documents.read(stream, name, _Log, "the SARIF file is damaged or cut off ({}).")
    profile = Profile()
    for run in log.runs:
        for invocation in run.invocations:
            if invocation.properties.report is None:
                continue
            process = _process(invocation.properties.report, profile, name)
            process.program = posixpath.basename("".join(invocation.arguments[:1])) or TOOL
            targets = (item.location.uri for item in run.artifacts if "analysisTarget" in item.roles)
            process.file = unquote(next(targets, "")) or None
            profile.processes.append(process)
            if run.tool.driver.version:
                profile.versions.add((TOOL, run.tool.driver.version))
    return profile


def _process(report: _Report, profile: Profile, name: str) -> Process:
    rows = Rows()
    rows.add([(t.name, _ns(t.elapsed.wall), t.elapsed.ggc_mem) for t in report.timevars if t.name != TOTAL])
    elapsed = next((timevar.elapsed for timevar in report.timevars if timevar.name == TOTAL), None)
    if elapsed is None:
        profile.general_warnings.add(f"{name}: {NO_TOTAL}")
        total = Total(rows.least_total_ns)
    elif elapsed.user is None or elapsed.sys is None:
        total = Total(_ns(elapsed.wall))
    else:
        total = Total(_ns(elapsed.wall), _ns(elapsed.user + elapsed.sys))
    return to_process(rows, total, profile.names, _RESOLUTION_NS)


def _ns(seconds: float) -> int:
    return round(seconds * 1e9)
