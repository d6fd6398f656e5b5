"""Tells Python's own modules from a program's modules of the same names, and loads them privately.

An ordinary `import dis` could find the program's `dis.py` or `types.py`. If it found Python's, those would
stay in `sys.modules` and hide the program's.
"""

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = os.path.dirname(getattr(os, "__file__", ""))
_FOLDERS = [_FOLDER, *(entry for entry in sys.path if os.path.basename(str(entry)) == "lib-dynload")]

_private: "dict[str, Any]" = {}


def is_namesake(name: str, module: object) -> bool:
    """Whether `module` only has the name of a module of the standard library."""
    package = name.partition(".")[0]
    if not _FOLDER or package not in sys.stdlib_module_names:
        return False
    path = getattr(module, "__file__", None)
    return isinstance(path, str) and not path.startswith(
        tuple(os.path.join(folder, package) for folder in _FOLDERS)
    )


def load(name: str) -> "Any":
    """A top-level module. It and all that it imports must not look themselves up in `sys.modules`."""
    if name in _private:
        return _private[name]
    # Nothing on the path can replace a built-in module. An embedded Python may have no folder.
    if name in sys.builtin_module_names or not _FOLDER:
        return __import__(name)
    loaded = sys.modules.get(name)
    if loaded and not is_namesake(name, loaded) and not getattr(loaded.__spec__, "_initializing", False):
        return loaded
    spec = sys.modules["_frozen_importlib_external"].PathFinder.find_spec(name, _FOLDERS)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r} in {_FOLDER}", name=name)
    module = sys.modules["_frozen_importlib"].module_from_spec(spec)
    module.__builtins__ = vars(builtins) | {"__import__": lambda inner, *_: load(inner)}
    spec.loader.exec_module(module)
    return _private.setdefault(name, module)
