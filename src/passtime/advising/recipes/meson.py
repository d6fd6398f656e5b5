import re
from collections.abc import Iterator

from passtime.advising.recipes.plan import Plan, plain, target_of
from passtime.analysis.advice.build import Unit, grouped
from passtime.analysis.advice.remedy import AddFlag, Change, Relink

ENDING = ".meson"

_LANGUAGES = {"c": "c", "c++": "cpp"}


def lines(change: Change, plan: Plan) -> Iterator[str]:
    for name, header in plan.headers.items():
        language = header.units[0].compile.language
        for units in grouped(header.units, target_of):
            yield f"# In the target {target_of(units[0])}:"
            if skipped := [unit for unit in plan.others(units) if unit.compile.language == language]:
                yield f"# First move these to another target: {_listed(skipped)}"
            yield f"{_LANGUAGES.get(language, 'cpp')}_pch: {_path(name, plan)},"
    for name, batch in plan.batches.items():
        yield f"# In the target {target_of(batch[0])}, in place of {_listed(batch)}:"
        yield f"files({_path(name, plan)}),"
    if isinstance(change, AddFlag):
        yield f"# After project():\nadd_project_arguments('{change.flag}', language: ['c', 'cpp'])"
    elif isinstance(change, Relink):
        flag = f"-fuse-ld={change.linker}"
        yield f"# After project():\nadd_project_link_arguments('{flag}', language: ['c', 'cpp'])"


def _listed(units: list[Unit]) -> str:
    return " ".join(plain(unit.file) for unit in units)


def _path(name: str, plan: Plan) -> str:
    """It is whole, since the folder of the target's meson.build is not known."""
    return "'" + re.sub(r"[\\']", r"\\\g<0>", str(plan.folder / name)) + "'"
