"""Warnings for work that the command handed to a server or a cache, where `run` cannot follow it."""

from collections.abc import Iterator, Sequence

from passtime.readers.spool.family import CACHE, Member

_IN_CONTAINER = "Run passtime inside the container."
_REMEDIES = {
    "bazel": "Build without it: bazel --batch build --spawn_strategy=local, after bazel clean.",
    "gradle": "Build without it: gradle --no-daemon.",
    "mvnd": "Build with mvn.",
    "pants": "Build without it: pants --no-pantsd.",
    "dotnet": "Build without it: dotnet build --disable-build-servers.",
    "dmypy": "Use mypy itself.",
    "buck2": "Stop it with buck2 kill, so that it starts under passtime, and build with --local-only.",
    "distcc": "Set DISTCC_HOSTS=localhost.",
    "icecc": "Set ICECC=disable.",
    "docker": _IN_CONTAINER,
    "podman": _IN_CONTAINER,
    "ssh": "Run passtime on the other machine.",
}
_LAUNCHERS = {"bazelisk": "bazel", "bazel-real": "bazel", "gradlew": "gradle"}
_NOTABLE_SHARE = 0.05
_IDLE_SHARE, _IDLE_NS = 0.1, 2_000_000_000


def cache_warnings(members: Sequence[Member]) -> Iterator[str]:
    yield from _ccache(members)
    yield from _sccache(members)


def server_warnings(members: Sequence[Member]) -> Iterator[str]:
    busy, has_survivor = _sums_below(members)
    handed_ns: dict[str, int] = {}
    for member in members:
        for client in {_LAUNCHERS.get(name, name) for name in member.programs} & _REMEDIES.keys():
            if member in has_survivor or busy[member] < member.lifetime_ns / 2:
                handed_ns[client] = handed_ns.get(client, 0) + member.lifetime_ns
    wall_ns = max((member.lifetime_ns for member in members), default=0)
    for client in sorted(name for name, ns in handed_ns.items() if ns > _NOTABLE_SHARE * wall_ns):
        yield f"A server did the work of {client}, so some or all of it is missing. {_REMEDIES[client]}"


def mostly_waited(members: Sequence[Member]) -> bool:
    wall_ns = max((member.lifetime_ns for member in members), default=0)
    return wall_ns > _IDLE_NS and sum(map(_busy_ns, members)) < _IDLE_SHARE * wall_ns


def _busy_ns(member: Member) -> int:
    return (member.process.cpu_ns or 0) + (member.process.queued_ns or 0)


def _sums_below(members: Sequence[Member]) -> tuple[dict[Member, int], set[Member]]:
    """Each member's busy time with that of its descendants, and those whose descendants are still running."""
    busy = {member: _busy_ns(member) for member in members}
    has_survivor = {member for member in members if member.has_survived}
    for member in reversed(members):
        if member.parent is not None:
            busy[member.parent] += busy[member]
            if member in has_survivor:
                has_survivor.add(member.parent)
    return busy, has_survivor


def _is_compile(member: Member) -> bool:
    return member.tool not in (None, CACHE)


def _ccache(members: Sequence[Member]) -> Iterator[str]:
    """ccache was asked to compile, and no compiler was under it."""
    hits = {member for member in members if member.tool == CACHE and member.cache == "ccache"}
    asked = len(hits)
    for member in filter(_is_compile, members if hits else ()):
        # A shell may have become the cache since.
        hits -= {above for above in member.ancestors() if (member.process.end_ns or 0) > above.named_ns}
    if hits:
        yield (
            f"{len(hits):,} of {asked:,} compiles through a cache (ccache) hit it, and so have no passes. "
            "Turn the cache off (CCACHE_DISABLE=1) to see them."
        )


def _sccache(members: Sequence[Member]) -> Iterator[str]:
    """Its server runs each compiler in the client's environment, so a miss is timed."""
    clients = {member for member in members if member.tool == CACHE and member.cache == "sccache"}
    seen = sum(map(_is_under_server, filter(_is_compile, members if clients else ())))
    if seen < len(clients):
        yield (
            f"{len(clients) - seen:,} of {len(clients):,} compiles through sccache have no passes: its "
            "server had them cached, or did them where passtime could not follow. Set SCCACHE_RECACHE=1 "
            "after sccache --stop-server, or build without it."
        )


def _is_under_server(member: Member) -> bool:
    line = [member, *member.ancestors()]
    is_outside_command = line[-1].process.parent is not None
    return is_outside_command or any("sccache" in each.programs for each in line)
