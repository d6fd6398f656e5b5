"""Timers on a compiler's functions, for passes whose name or subject depends on the arguments."""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

from passtime.recorder import native, warn
from passtime.recorder.cost import ADAPTER_CALLS
from passtime.recorder.patches import Patches

TimerFor = Callable[..., "native.Timer | None"]
"""Given the arguments of a call. None leaves the call untimed."""


def guarded(action: Callable[..., Any], target: str) -> Callable[..., Any]:
    """`action`, which warns and returns None instead of raising into the compiler."""

    def attempt(*args: object, **kwargs: object) -> object:
        try:
            return action(*args, **kwargs)
        except Exception as error:
            warn(
                f"passtime could not follow {target} ({type(error).__name__}: {error}), so its times are "
                "incomplete. This version of the compiler may not be supported."
            )
            return None

    return attempt


def timed(function: Callable[..., Any], timer_for: TimerFor) -> Callable[..., Any]:
    timer_for = guarded(timer_for, getattr(function, "__qualname__", "a pass"))

    @wraps(function)
    def timed_call(*args: object, **kwargs: object) -> object:
        native.add_calls(ADAPTER_CALLS)
        timer = timer_for(*args, **kwargs)
        if timer is None:
            return function(*args, **kwargs)
        with timer:
            return function(*args, **kwargs)

    return timed_call


def time_calls(patches: Patches, owner: object, name: str, timer_for: TimerFor) -> None:
    patches.replace(owner, name, timed(vars(owner)[name], timer_for))


def override(patches: Patches, owner: type, name: str, new: object) -> None:
    """Set an attribute of a class, which may only have inherited it."""

    def remove() -> None:
        if vars(owner).get(name) is new:
            delattr(owner, name)

    if name in vars(owner):
        patches.replace(owner, name, new)
    else:
        setattr(owner, name, new)
        patches.on_undo(remove)


def time_overrides(patches: Patches, base: type[Any], method: str, timer_for: TimerFor) -> None:
    """Time `method` in every subclass, present or future. A call through super() is no new entry."""

    def time_class(cls: type) -> None:
        def if_outermost(instance: object, /, *args: object, **kwargs: object) -> "native.Timer | None":
            definer = next(each for each in type(instance).__mro__ if method in vars(each))
            return timer_for(instance, *args, **kwargs) if definer is cls else None

        if isinstance(vars(cls).get(method), FunctionType):
            time_calls(patches, cls, method, if_outermost)

    own = vars(base).get("__init_subclass__")

    def init_subclass(cls: Any, /, **kwargs: object) -> None:
        (own.__get__(None, cls) if own else super(base, cls).__init_subclass__)(**kwargs)
        patches.attempt(cls.__qualname__, time_class, cls)

    override(patches, base, "__init_subclass__", classmethod(init_subclass))
    pending, seen = base.__subclasses__(), set[type]()
    while pending:
        if (cls := pending.pop()) not in seen:
            seen.add(cls)
            time_class(cls)
            pending += cls.__subclasses__()
