"""The graphs of recorded builds, and builds written by hand."""

from passtime.model.process import Host, Run
from passtime.model.profile import Profile
from passtime.model.steps import Graph, Step
from passtime.readers.inputs import load

from support.profiles import MS, add_process


def recorded(path="profile.passtime"):
    return load([str(path)])


def needs(profile):
    """By the name of each step, those that it directly follows. `name (metadata)` is only that of a crate."""
    found = {}
    for tool in (process for process in profile.processes if process.graph):
        steps = {p.step.number: p.step for p in profile.processes if p.step and p.parent_id == tool.id}
        for step in steps.values():
            names, pending = {f"{steps[n].name} (metadata)" for n in step.after_metadata}, list(step.after)
            while pending:
                node = pending.pop()
                if node < 0:
                    pending += tool.graph.joins[~node]
                else:
                    names.add(steps[node].name)
            found[step.name] = names
    return found


class Build:
    """Times are in milliseconds. A process's one pass has its name, and all of its time but `queued`."""

    def __init__(self, program, end, graph=None, cores=2):
        self.profile = Profile(runs=[Run("run", (program,), Host("host", "Linux", cores))])
        self.indices, self._numbers = {}, {}
        self.add(program, 0, end, parent=None, work=0, program=program, graph=graph)

    def add(self, name, start, end, parent="", work=None, queued=0, row=None, program="cc", **fields):
        parent = next(iter(self.indices)) if parent == "" else parent
        work = end - start - queued if work is None else work
        self.indices[name] = len(self.profile.processes)
        times = {"start_ns": start * MS, "end_ns": end * MS, "queued_ns": queued * MS}
        family = {"id": name, "parent_id": parent, "run": 0, "status": 0, "program": program}
        add_process(self.profile, {row or name: work * MS}, **times, **family, **fields)
        return self

    def compile(self, name, start, end, **fields):
        return self.add(name, start, end, file=f"{name}.c", **fields)

    def step(self, name, start, end, after="", early="", step=None, **fields):
        number = self._numbers[name] = len(self._numbers)
        nodes = (tuple(self._numbers[each] for each in names.split()) for names in (after, early))
        return self.add(name, start, end, step=Step(name, number, *nodes, **step or {}), **fields)

    def save(self):
        self.profile.save("build.passtime")
        return "build.passtime"


def ninja_build(end, cores=2, **graph):
    return Build("ninja", end, Graph("ninja", **graph), cores)
