"""One module per compiler that is hosted in Python. Each loads only when its compiler is imported.

An adapter has `attach(patches)`, which may raise: the compiler then runs untimed and the profile says why.
"""

import sys

from passtime.adapters import plugins
from passtime.recorder import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from passtime.recorder.patches import Patches

ADAPTERS = {
    "Cython": "cython",
    "jax": "jax",
    "mypy": "mypy",
    "numba": "numba",
    "qiskit": "qiskit",
    "torch": "torch",
    "triton": "triton",
    "vyper": "vyper",
    "xdsl": "xdsl",
}
"""From a compiler's package to its adapter here."""
BLOCK_ADAPTERS = {"numba": "numba_blocks"}
"""The same for counting blocks."""

LLVM_PASSES = "PASSTIME_LLVM_PASSES"
"""The environment variable that asks for LLVM's own passes under Numba's."""

VERSION, UNTRIED = "version", "untried"
"""The scopes of the notes about a compiler's version."""


def install(patches: "Patches", adapters: dict[str, str]) -> None:
    for package, adapter in adapters.items():

        def load(module: "Any", patches: "Patches", name: str = f"{__name__}.{adapter}") -> None:
            if adapters is ADAPTERS and any(entry.name == module.__name__ for entry in plugins.installed()):
                return  # the compiler has an adapter of its own
            __import__(name)
            sys.modules[name].attach(patches)

        patches.after_import(package, load)


def note_version(tool: str, version: str, tried: tuple[str, ...]) -> None:
    """`tried` holds releases as `major.minor`. With any other, a run without its passes gets a warning."""
    native.note(VERSION, f"{tool} {version}")
    if ".".join(version.split(".")[:2]) not in tried:
        native.note(UNTRIED, f"{tool} {version}")
