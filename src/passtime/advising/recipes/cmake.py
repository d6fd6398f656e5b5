import os
import re
from collections.abc import Iterator
from pathlib import Path

from passtime.advising.recipes.plan import Plan, target_of
from passtime.analysis.advice.build import Unit, grouped
from passtime.analysis.advice.remedy import AddFlag, Change, Header, Relink

ENDING = ".cmake"

_HERE = "${CMAKE_CURRENT_LIST_DIR}/"
_FOR_ALL_TARGETS = """\
function(passtime_link_with folder flag)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|SHARED|MODULE")
      target_link_options(${target} PRIVATE ${flag})
    endif()
  endforeach()
  get_property(folders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    passtime_link_with("${inner}" ${flag})
  endforeach()
endfunction()"""


def lines(change: Change, plan: Plan) -> Iterator[str]:
    yield "# Add include(PATH/TO/THIS/FILE) at the end of the top CMakeLists.txt. It needs CMake 3.18."
    for name, header in plan.headers.items():
        yield from _precompiling(name, header, plan)
    for target in dict.fromkeys(target_of(batch[0]) for batch in plan.batches.values()):
        yield f"set_target_properties({target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)"
    for name, batch in plan.batches.items():
        yield from _source_properties(batch, f"UNITY_GROUP {Path(name).stem}", plan)
    if isinstance(change, AddFlag):
        for target in dict.fromkeys(map(target_of, change.units)):
            yield f"target_compile_options({target} PRIVATE {change.flag})"
    elif isinstance(change, Relink):
        yield _FOR_ALL_TARGETS
        yield f'passtime_link_with("${{CMAKE_SOURCE_DIR}}" -fuse-ld={change.linker})'


def _precompiling(name: str, header: Header, plan: Plan) -> Iterator[str]:
    """A target that takes over another's header must wait for it, so that one must not depend on it. The
    order of their links shows that."""
    language = header.units[0].compile.language
    targets = sorted(grouped(header.units, target_of), key=lambda units: units[0].compile.link_order or 0)
    owner = next((units[0] for units in targets if units[0].compile.link_order), None)
    for units in targets:
        target, others = target_of(units[0]), plan.others(units)
        is_later = owner and (units[0].compile.link_order or 0) > (owner.compile.link_order or 0)
        if owner and is_later and all(unit.compile.language == language for unit in others):
            yield f"target_precompile_headers({target} REUSE_FROM {target_of(owner)})"
        else:
            only = f"$<$<COMPILE_LANGUAGE:{'C' if language == 'c' else 'CXX'}>:{_HERE}{name}>"
            yield f'target_precompile_headers({target} PRIVATE "{only}")'
        if skipped := [unit for unit in others if unit.compile.language == language]:
            yield from _source_properties(skipped, "SKIP_PRECOMPILE_HEADERS ON", plan)


def _source_properties(units: list[Unit], properties: str, plan: Plan) -> Iterator[str]:
    yield "set_source_files_properties("
    for path in (plan.path(unit.file) for unit in units):
        escaped = re.sub(r'[\\"$;]', r"\\\g<0>", path)
        yield f'  "{"" if os.path.isabs(path) else _HERE}{escaped}"'
    yield f"  TARGET_DIRECTORY {target_of(units[0])} PROPERTIES {properties})"
