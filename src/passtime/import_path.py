"""Keeps a project's own `ast.py` or `click.py` from taking the place of a module that passtime needs.

PYTHONPATH and the working folder are the build's. They stay on `sys.path`, for plug-ins, but in this order:

    the standard library, their folders of installed packages, site-packages, their other folders

This module imports only what Python has loaded before any program starts.
"""

import os
import sys

_HELD = "PASSTIME_HELD_PYTHONPATH"
"""Where launch/launcher/main.c puts PYTHONPATH, out of Python's sight."""


def put_own_modules_first() -> None:
    """It also gives the environment its PYTHONPATH back."""
    if _HELD in os.environ:
        os.environ["PYTHONPATH"] = os.environ.pop(_HELD)
    given = "" if sys.flags.ignore_environment else os.environ.get("PYTHONPATH", "")
    entries = [] if sys.flags.safe_path else sys.path[:1]
    entries += given.split(os.pathsep) if given else []
    library = os.path.dirname(os.__file__)
    folders = dict.fromkeys(filter(None, map(_absolute, entries)))
    theirs = [folder for folder in folders if not _is_standard(folder, library)]
    ours = [entry for entry in sys.path if _absolute(entry) not in (None, *theirs)]
    standard = [entry for entry in ours if _is_standard(entry, library)]
    sys.path[:] = dict.fromkeys([*standard, *filter(_has_installed_packages, theirs), *ours, *theirs])
    _forget_impostors(theirs)


def _absolute(entry: str) -> str | None:
    try:
        return os.path.abspath(entry)
    except OSError:  # the working folder is gone
        return None


def _is_standard(folder: str, library: str) -> bool:
    return folder == library or os.path.basename(folder) == "lib-dynload"


def _has_installed_packages(folder: str) -> bool:
    """As after `pip install --target`. Their versions may be the ones that passtime was installed with."""
    try:
        return any(name.endswith(".dist-info") for name in os.listdir(folder))
    except OSError:
        return False


def _forget_impostors(folders: list[str]) -> None:
    """`python -m` imports a few standard modules before passtime has a say."""
    for name in sys.stdlib_module_names & sys.modules.keys():
        folder = os.path.dirname(getattr(sys.modules[name], "__file__", None) or "")
        if folder.removesuffix(os.sep + name) in folders:
            del sys.modules[name]
