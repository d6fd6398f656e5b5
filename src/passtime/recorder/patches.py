"""Changes to other modules that wait for those modules' import, never raise, and can be undone."""

import sys

from passtime.recorder import native, warn_not_attached
from passtime.recorder.standard_library import is_namesake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Change = Callable[[Any, "Patches"], None]
    """Given a module that has just been imported."""


class Patches:
    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []
        self._waiting: dict[str, list[Change]] = {}
        self._watchers: list[Callable[[str, Any], None]] = []
        # Unlike a finder on `sys.meta_path`, this leaves the specs and loaders of modules as they are.
        self.hook(sys.modules["_frozen_importlib"], "_load_unlocked", after=self._imported)

    def replace(self, owner: object, name: str, new: object) -> None:
        """Set an attribute that `owner` has itself, and has not just inherited."""
        old = vars(owner)[name]
        setattr(owner, name, new)

        def restore() -> None:
            if vars(owner).get(name) is new:  # whoever has patched over us since keeps their patch
                setattr(owner, name, old)

        self.on_undo(restore)

    def hook(
        self,
        owner: object,
        name: str,
        timer: "native.Timer | None" = None,
        after: "Callable[[Any, Any], None] | None" = None,
    ) -> None:
        """Run a function inside `timer`, and then call `after` with its result and arguments."""
        self.replace(owner, name, native.Hook(vars(owner)[name], timer, after))

    def after_import(self, name: str, change: "Change") -> None:
        """Make a change now if the module is loaded, or else when it is.

        A program's own `selectors.py` or `subprocess.py` is left alone.
        """
        self._waiting.setdefault(name, []).append(change)
        if sys.modules.get(name) is not None and not is_namesake(name, sys.modules[name]):
            self.attempt(name, change, sys.modules[name], self)

    def after_every_import(self, watcher: "Callable[[str, Any], None]") -> None:
        self._watchers.append(watcher)
        for name, module in list(sys.modules.items()):
            self.attempt(name, watcher, name, module)

    def awaited(self) -> list[str]:
        """The modules that will be changed if they are imported."""
        return [name for name in self._waiting if name not in sys.modules]

    def on_undo(self, action: "Callable[[], object]") -> None:
        self._undo.append(action)

    def undo(self) -> None:
        self._waiting.clear()
        self._watchers.clear()
        while self._undo:
            self._undo.pop()()

    @staticmethod
    def attempt(target: str, action: "Callable[..., object]", *arguments: object) -> None:
        try:
            action(*arguments)
        except Exception as error:
            warn_not_attached(
                target,
                f"passtime could not attach to {target} ({type(error).__name__}: {error}), so its times are "
                "missing or incomplete. This version of it may not be supported; try --timer.",
            )

    def _imported(self, module: object, arguments: "tuple[Any, ...]") -> None:
        name = arguments[0].name
        for change in tuple(self._waiting.get(name, ())):
            if not is_namesake(name, module):
                self.attempt(name, change, module, self)
        for watcher in self._watchers:
            self.attempt(name, watcher, name, module)
