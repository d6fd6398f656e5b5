"""The name of the running Python program, which is the tool of its hand-placed timers."""

import os
import sys

WORKER = "python worker"
"""Stands for the program of the process that started this one."""


def main_module() -> str | None:
    """The script or module that was run, as `import` would name it. None for `-c` and standard input."""
    first = sys.argv[0] if getattr(sys, "argv", None) else ""
    spec = getattr(sys.modules.get("__main__"), "__spec__", None)
    if spec is not None and spec.name != "__main__":
        return str(spec.name)
    if first == "-m":  # Python has not looked for the module yet
        given = sys.orig_argv[-len(sys.argv)]
        return given.partition("m")[2] if given.startswith("-") else given
    if first in ("", "-", "-c"):
        return None
    return os.path.basename(os.path.normpath(first)).removesuffix(".py")


def program() -> str:
    name = main_module()
    if name is None:
        is_worker = any(word.lstrip().startswith(_WORKER_CODE) for word in sys.orig_argv)
        return WORKER if is_worker else "python"
    return WORKER if ".loky." in f".{name}" else name.removesuffix(".__main__")


_WORKER_CODE = ("from multiprocessing.", "import sys; from multiprocessing.")
