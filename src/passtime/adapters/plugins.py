"""Adapters from other packages, in the entry-point group `passtime.adapters`. See docs/plugins.md.

An entry point is named after a module, and is a function that is called with that module. It uses only the
public timers, which are off outside a recording, so it is called once and nothing has to be undone.
"""

import sys

from passtime.recorder import warn_not_attached
from passtime.recorder.entry_points import EntryPoint, Group

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from passtime.recorder.patches import Patches

GROUP = "passtime.adapters"

_NO_COMPILERS = sys.stdlib_module_names | {"passtime", "sitecustomize", "usercustomize", "__main__"}

_called: dict[tuple[str, str], object] = {}
"""For each plug-in, the module that it was given. This outlasts a recording."""

_group = Group(GROUP)


def installed() -> list[EntryPoint]:
    return _group.on(sys.path)


class Plugins:
    """Nothing is looked for until the program imports something from outside the standard library."""

    def __init__(self, patches: "Patches") -> None:
        self._path: list[str] | None = None
        self._entries: list[EntryPoint] = []
        self._modules: set[str] = set()
        """Those whose import can make a plug-in ready."""
        self._is_starting = True
        patches.after_every_import(self._imported)
        self._is_starting = False

    def _imported(self, name: str, _module: object) -> None:
        # .pth files import helpers such as _distutils_hack into every process of an environment.
        if name.partition(".")[0] in _NO_COMPILERS or (self._is_starting and name.startswith("_")):
            return
        if sys.path != self._path:
            path = list(sys.path)
            self._entries = _group.on(path)
            self._modules = {module for entry in self._entries for module in (entry.name, entry.module)}
            self._path = path
        elif name not in self._modules:
            return
        for entry in self._entries:
            module = sys.modules.get(entry.name)
            if module is not None and not _is_loading(entry.name) and not _is_loading(entry.module):
                _attach(entry, module)


def _is_loading(name: str) -> bool:
    """A plug-in that the program itself imports may import its compiler, and is not complete by then."""
    module = sys.modules.get(name)
    try:
        # Any other touch would make a lazy module load.
        return bool(object.__getattribute__(module, "__spec__")._initializing)
    except AttributeError:
        return False


def _attach(entry: EntryPoint, module: object) -> None:
    key = entry.name, entry.value
    if _called.get(key) is not module:
        _called[key] = module
        try:
            attach: Any = entry.load()
            attach(module)
        except (Exception, SystemExit) as error:
            warn_not_attached(entry.name, _warning(entry, error))


def _warning(entry: EntryPoint, error: BaseException) -> str:
    place, step = "", error.__traceback__
    while step is not None:
        frame = step.tb_frame
        if frame.f_globals.get("__name__") == entry.module:
            place = f", at {frame.f_code.co_filename}:{step.tb_lineno}"
        step = step.tb_next
    return (
        f"The adapter plug-in {entry.value} is broken ({type(error).__name__}: {error}{place}), so the times "
        f"of {entry.name} are missing or incomplete. Update or remove the package {entry.distribution}."
    )
