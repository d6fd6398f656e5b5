"""Every Python under `passtime run` runs this file as it starts. launch/preload/python.c sees to that.

It must be harmless in any of them, back to 2.7, and so has older syntax than the rest of passtime.
"""

import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))


def _run_hidden_sitecustomize():
    # type: () -> None
    """Debian has one, and so have pip's isolated builds."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    sys.path_importer_cache.pop(_HERE, None)
    # Python 2 empties a module that nothing refers to.
    this = globals()["_this"] = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", str(error).rpartition(" ")[2]) != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


def _attach(spool):
    # type: (str) -> None
    is_cpython = getattr(getattr(sys, "implementation", None), "name", None) == "cpython"
    if tuple(sys.version_info) < (3, 11) or not is_cpython or "t" in getattr(sys, "abiflags", ""):
        raise RuntimeError("it needs CPython 3.11 or later, with the GIL")
    if "passtime" not in sys.modules:
        # By its path and not through `sys.path`, which would show the program our dependencies too.
        finder = sys.modules["_frozen_importlib_external"].PathFinder
        spec = finder.find_spec("passtime", [os.path.dirname(os.path.dirname(os.path.dirname(_HERE)))])
        sys.modules["_frozen_importlib"]._load(spec)
    from passtime.attach import attach_under_run

    attach_under_run(spool)


def _try_to_attach():
    # type: () -> None
    spool = os.environ.get("PASSTIME_SPOOL")
    if not spool:
        return
    try:
        _attach(spool)
    except Exception as error:
        try:
            with open(os.path.join(spool, str(os.getpid()) + ".warning"), "w") as note:
                version = sys.version.split()[0]
                note.write("passtime could not attach to Python " + version + " (" + str(error) + "), ")
                note.write("so any passes that it ran are missing.")
        except Exception:
            pass


try:
    if __name__ == "sitecustomize":
        _run_hidden_sitecustomize()
finally:
    _try_to_attach()
