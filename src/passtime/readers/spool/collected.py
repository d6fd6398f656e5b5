"""Puts timing that a command gave by itself in place of the single rows of the processes that gave it."""

import re
from collections.abc import Iterator

from passtime.compilers import compiler_of
from passtime.model.merge import Relabelling
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import amounts
from passtime.readers.building.proportion import divide
from passtime.readers.spool.clocks import scale

_NOTABLE_SHARE = 0.1


def add_collected(profile: Profile, collected: Profile) -> None:
    """A report does not say which process gave it. So each becomes a process of its own, with CPU time that
    it takes from those that may have given it. The profile must be finished."""
    timed = _timed_tools(profile)
    profile.general_warnings |= collected.general_warnings
    profile.versions |= collected.versions
    relabelling = Relabelling(collected.names, profile.names)
    for tool in sorted({process.program for process in collected.processes}):
        if tool in timed:
            profile.general_warnings.add(f"`run` times {tool} by itself, so its own reports were left out.")
        else:
            _place([relabelling.apply(each) for each in collected.processes if each.program == tool], profile)


def _timed_tools(profile: Profile) -> set[str]:
    """`run` notes the version of a compiler that it attaches to, even if no pass was long enough to show."""
    names = profile.names
    nodes = {node for process in profile.processes if process.source for node in process.calls.node}
    return {tool for tool, _ in (*profile.versions, *(names.passes[names.calls.labels[n]] for n in nodes))}


def _place(reports: list[Process], profile: Profile) -> None:
    tool = reports[0].program
    work = [report.work_ns or report.passes_ns for report in reports]
    hosts = list(_hosts(profile, tool, sum(work)))
    have = [host.cpu_ns or 0 for host in hosts]
    if not hosts:
        profile.general_warnings.add(
            f"No process can have given the reports of {tool}, so they were left out."
        )
        return
    taken_ns = min(sum(work), sum(have))
    if taken_ns < (1 - _NOTABLE_SHARE) * sum(work):
        profile.general_warnings.add(
            f"The reports of {tool} have more time than its processes had on a processor, so their passes "
            "were all scaled alike to fit."
        )
    for host, ns in zip(hosts, divide(taken_ns, have), strict=True):
        host.cpu_ns = max((host.cpu_ns or 0) - ns, 0)
        host.calls.flat_ns = amounts([host.cpu_ns])
    # When each ran is not known, so they follow one another inside their host.
    start_ns = hosts[0].start_ns or 0
    lengths = divide(min(taken_ns, (hosts[0].end_ns or 0) - start_ns), work)
    for number, (report, ns) in enumerate(zip(reports, divide(taken_ns, work), strict=True)):
        _adopt(report, hosts[0], ns, number)
        report.start_ns, report.end_ns = start_ns, (start_ns := start_ns + lengths[number])
        profile.processes.append(report)
    answered = {
        text for text, kind in profile.warning_kinds.items() if kind.name in ("no passes", "not followed")
    }
    profile.general_warnings -= answered


def _hosts(profile: Profile, tool: str, work_ns: int) -> Iterator[Process]:
    """The processes without timers that have the tool's names, or else the largest that together can have."""
    untimed = [each for each in profile.processes if each.source is None and each.cpu_ns and each.calls.node]
    untimed.sort(key=lambda each: -(each.cpu_ns or 0))
    pattern = re.compile(compiler_of(tool).programs or re.escape(tool) + ".*")
    named = [each for each in untimed if pattern.fullmatch(each.program)]
    yield from named
    for process in () if named else untimed:
        yield process
        if (work_ns := work_ns - (process.cpu_ns or 0)) <= 0:
            return


def _adopt(report: Process, host: Process, cpu_ns: int, number: int) -> None:
    whole_ns = report.work_ns or report.passes_ns
    if cpu_ns < whole_ns:
        scale(report, lambda ns: ns * cpu_ns // whole_ns)
    report.cpu_ns, report.unattributed_ns = cpu_ns, max(cpu_ns - report.passes_ns, 0)
    report.id, report.parent_id = f"{host.id}-{report.program}-{number}", host.id
    report.pid, report.parent, report.run = None, host.pid, host.run
    report.waiting_ns, report.queued_ns, report.spans = report.waiting_ns or 0, 0, None
