"""Gives processes the crate or the file that an ancestor works on. launch/preload/subjects.c logs those."""

import os
import re
from collections.abc import Sequence

from passtime.model.lineage import printable
from passtime.readers.spool.family import Member, Purpose
from passtime.readers.spool.paths import path_from

_CRATE, _LIBRARY, _BUILD_SCRIPT = "crate", "library", "build script"
_CUDA_SOURCE, _LINK = "cuda source", "link"
_LINK_TIME_COMPILER = "lto1"
_CUDA_TEMPORARY = re.compile(r"(?:.*/)?(?:tmpxft_\w+-\d+_)?([^/]*?)(?:\.compute_\w+)?(?:\.cudafe1\.cpp|\.ii)")


def name_whole_subjects(members: Sequence[Member], home: str) -> None:
    """Parents must come before their children."""
    _name_crates(members)
    _name_cuda_sources(members, home)
    _name_link_outputs(members, home)


def _outermost(members: Sequence[Member], role: str) -> dict[Member, Member]:
    """For each member, the first of its ancestors and itself that has a purpose in this role."""
    found: dict[Member, Member] = {}
    for member in members:
        if member.parent in found:
            found[member] = found[member.parent]
        elif _purposes(member, role):
            found[member] = member
    return found


def _purposes(member: Member, *roles: str) -> list[Purpose]:
    return [purpose for purpose in member.purposes if purpose.role in roles]


def _name_crates(members: Sequence[Member]) -> None:
    """A build script, with all that it compiles, belongs to its package's library, or else to the package."""
    jobs: dict[Member, Purpose] = {}
    for member in members:
        outer = jobs.get(member.parent) if member.parent else None
        # The server of a cache is started for one crate, and goes on to compile the others.
        own = next(iter(_purposes(member, _CRATE, _LIBRARY, _BUILD_SCRIPT)), outer)
        if job := outer if outer and outer.role == _BUILD_SCRIPT else own:
            jobs[member] = job
    libraries = {job.context: job.name for job in jobs.values() if job.role == _LIBRARY}
    for member, job in jobs.items():
        name = libraries.get(job.context, job.name) if job.role == _BUILD_SCRIPT else job.name
        member.process.crate = printable(name.replace("-", "_"))


def _name_cuda_sources(members: Sequence[Member], home: str) -> None:
    """Where nvcc has several sources, only the name of a temporary file tells which one a tool is on."""
    for member, driver in _outermost(members, _CUDA_SOURCE).items():
        sources = [path_from(home, each.context, each.name) for each in _purposes(driver, _CUDA_SOURCE)]
        file = member.process.file
        if file and (temporary := _CUDA_TEMPORARY.fullmatch(file)):
            sources = [path for path in sources if os.path.basename(path) == f"{temporary[1]}.cu"]
        elif file:
            continue
        if len(set(sources)) == 1:
            member.process.file = sources[0]


def _name_link_outputs(members: Sequence[Member], home: str) -> None:
    """A link that compiles has its output as its file, as any link by lld has."""
    links = _outermost(members, _LINK)
    compiling = {link for member, link in links.items() if member.process.program == _LINK_TIME_COMPILER}
    for member, link in links.items():
        if link in compiling:
            output = _purposes(link, _LINK)[0]
            member.process.file = path_from(home, output.context, output.name)
