"""The variables by which `run` reaches Python processes, and their upkeep where no library is preloaded."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from passtime.recorder.patches import Patches

SPOOL, TIMERS, TIMELINE = "PASSTIME_SPOOL", "PASSTIME_TIMERS", "PASSTIME_TIMELINE"
ALLOCATIONS, LIBRARY = "PASSTIME_ALLOCATIONS", "PASSTIME_LIBRARY"
STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")
"""The folder of our `sitecustomize`."""


def attached(environment: "Mapping[Any, Any]", settings: "Mapping[str, str]") -> dict[str, str]:
    """`environment`, with what makes a Python process record. An inner `run` keeps its own settings."""
    result = {os.fsdecode(key): os.fsdecode(value) for key, value in environment.items()}
    if SPOOL not in result:
        result.update(settings)
    path = result.get("PYTHONPATH")
    if not path or path.split(os.pathsep)[0] != STARTUP:
        result["PYTHONPATH"] = STARTUP + os.pathsep + path if path else STARTUP
    return result


def follow(patches: "Patches") -> None:
    """Into children that get an environment of their own, as pip's isolated builds do."""
    if os.environ.get(LIBRARY):
        return  # the library does that
    settings = {name: value for name, value in os.environ.items() if name.startswith("PASSTIME_")}

    def patch(subprocess: "Any", patches: "Patches") -> None:
        execute = subprocess.Popen._execute_child
        position = execute.__code__.co_varnames.index("env")

        def _execute_child(*args: "Any", **kwargs: object) -> object:
            if len(args) > position:
                given = os.environ if args[position] is None else args[position]
                try:
                    needed = attached(given, settings)
                except (TypeError, AttributeError):
                    return execute(*args, **kwargs)  # Popen has its own error for this
                if needed != dict(given):
                    args = (*args[:position], needed, *args[position + 1 :])
            return execute(*args, **kwargs)

        patches.replace(subprocess.Popen, "_execute_child", _execute_child)

    patches.after_import("subprocess", patch)
