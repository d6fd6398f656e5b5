"""Runs under `run` in the Python that is being checked, and writes what it finds as JSON.

That Python may have none of passtime's dependencies, so this uses the standard library only.
"""

import faulthandler
import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module, metadata
from importlib.util import find_spec

from passtime import adapters, attach
from passtime.adapters import plugins

_SECONDS = 120


def main(output: str, module: str | None = None) -> None:
    faulthandler.dump_traceback_later(_SECONDS, exit=True)
    if not attach.under_run:
        sys.exit("the recorder was not loaded")
    found = _survey() if module is None else _load(module)
    with open(output, "w") as stream:
        json.dump(found, stream)


def _survey() -> dict[str, object]:
    own = {entry.name for entry in plugins.installed()}
    compilers = {module: (name, "adapter") for module, name in adapters.ADAPTERS.items()}
    compilers |= {module: (module, "plug-in") for module in sorted(own)}
    distributions = metadata.packages_distributions()
    return {
        "version": sys.version.split()[0],
        "compilers": [
            {"module": module, "name": name, "kind": kind, "version": _version(module, distributions)}
            for module, (name, kind) in compilers.items()
            # A plug-in is listed even without its compiler: its entry point may be misnamed.
            if kind == "plug-in" or _is_installed(module)
        ],
    }


def _is_installed(module: str) -> bool:
    spec = find_spec(module.partition(".")[0])
    return spec is not None and spec.origin is not None  # any folder passes for a namespace package


def _version(module: str, distributions: Mapping[str, list[str]]) -> str | None:
    package = module.partition(".")[0]
    for name in [*distributions.get(package, ()), package]:
        with suppress(metadata.PackageNotFoundError, ValueError):
            return metadata.version(name)
    return None


def _load(module: str) -> dict[str, object]:
    """Import a compiler, and then the parts of it that its adapter waits for."""
    patches = attach.under_run[0]
    done = set(patches.awaited())
    import_module(module)
    while names := [name for name in patches.awaited() if name not in done]:
        done.update(names)
        for name in names:
            with suppress(ImportError):  # an adapter may wait for a module that only some versions have
                import_module(name)
    adapter = sys.modules.get(f"{adapters.__name__}.{adapters.ADAPTERS.get(module)}")
    return {"tool": getattr(adapter, "TOOL", None), "tried": getattr(adapter, "TRIED", ())}
