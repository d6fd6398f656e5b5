"""Python code that calls a function inside a timer.

The code is generated with the function's own parameters, since a call through `*args` or through C uses the
C stack, and a deeply recursive compiler would overflow it. It is also the same kind of function (generator,
coroutine) as the one it wraps, for the sake of code that asks.
"""

import sys

from passtime.recorder import native
from passtime.recorder.stepping import Steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from types import FunctionType as FunctionType
    from typing import Any
else:
    FunctionType = type(lambda: None)

_VARARGS, _VARKEYWORDS, _ITERABLE_COROUTINE = 0x4, 0x8, 0x100
_GENERATOR, _COROUTINE, _ASYNC_GENERATOR = 0x20, 0x80, 0x200
SUSPENDABLE = _GENERATOR | _COROUTINE | _ASYNC_GENERATOR

_BODIES = {
    0: "with _pt_timer: return {call}",
    _GENERATOR: "return (yield from _pt_steps(_pt_timer).over({call}))",
    _COROUTINE: "return await _pt_steps(_pt_timer).over({call})",
    _ASYNC_GENERATOR: """\
_pt_inner, _pt_run = {call}, _pt_steps(_pt_timer)
_pt_next = _pt_run.first(_pt_inner)
while True:
    try: _pt_value = await _pt_run.over(_pt_next)
    except _pt_run.STOP: return
    try: _pt_next = _pt_inner.asend((yield _pt_value))
    except _pt_run.ANY as _pt_error: _pt_next = _pt_inner.athrow(_pt_error)""",
}
_AS_CONSTANTS = "_pt_timer = '@timer'; _pt_function = '@function'; _pt_steps = '@steps'"
_UNCOUNTED_BODY = """\
_pt_lend = '@lend'; _pt_lend(True)
try:
    with _pt_timer: return {call}
finally: _pt_lend(False)"""
"""Keeps the wrapper's frame from counting towards the recursion limit."""
CAN_LEND_FRAMES = sys.version_info < (3, 12)
_ANNOTATIONS = "__annotations__" if sys.version_info < (3, 14) else "__annotate__"
_DESCRIPTION = ("__module__", "__name__", "__qualname__", "__doc__", _ANNOTATIONS, "__type_params__")
_compiled: "dict[str, CodeType]" = {}


def wrap(function: "Callable[..., Any]", timer: "native.Timer") -> "Callable[..., Any]":
    """A new function that times `function`."""
    timer = timer._for_wrappers()
    scope = {"_pt_timer": timer, "_pt_function": function, "_pt_steps": Steps, "__name__": __name__}
    if isinstance(function, FunctionType):
        wrapper = FunctionType(_code(function.__code__), scope, None, function.__defaults__)
        wrapper.__kwdefaults__ = function.__kwdefaults__
    else:
        kind = getattr(getattr(function, "__code__", None), "co_flags", 0) & SUSPENDABLE
        any_call = (lambda *args, **kwargs: None).__code__
        wrapper = FunctionType(_code(any_call.replace(co_flags=any_call.co_flags | kind)), scope)
    _copy_description(function, wrapper)
    return wrapper


def _copy_description(function: object, wrapper: "Any") -> None:
    """As `functools.update_wrapper`, which the recorder may not import."""
    for name in _DESCRIPTION:
        if hasattr(function, name):
            setattr(wrapper, name, getattr(function, name))
    vars(wrapper).update(getattr(function, "__dict__", {}), __wrapped__=function)


def wrap_in_place(function: "FunctionType", timer: "native.Timer") -> None:
    """Make `function` itself timed, and so every alias of it and every table that holds it."""
    code, timer = function.__code__, timer._for_wrappers()
    original = FunctionType(code, function.__globals__, function.__name__, None, function.__closure__)
    values = {"@timer": timer, "@function": original, "@steps": Steps, "@lend": native.lend_frame}
    closure = f"nonlocal {', '.join(code.co_freevars)}; " if code.co_freevars else ""
    template = _code(code, closure + _AS_CONSTANTS)
    function.__code__ = template.replace(
        co_consts=tuple(values.get(constant, constant) for constant in template.co_consts),
        co_filename=code.co_filename,
        co_firstlineno=code.co_firstlineno,
    )


def unwrapped(code: "CodeType") -> "CodeType":
    """The code that `wrap_in_place` replaced with `code`, or `code` itself."""
    return next((value.__code__ for value in code.co_consts if isinstance(value, FunctionType)), code)


def _code(model: "CodeType", prologue: str = "") -> "CodeType":
    parameters, arguments = _signature(model)
    kind = model.co_flags & SUSPENDABLE
    template = _UNCOUNTED_BODY if prologue and not kind and CAN_LEND_FRAMES else _BODIES[kind]
    body = f"{prologue}\n{template.format(call=f'_pt_function({arguments})')}"
    source = "\n".join(
        [
            f"def outer({', '.join(model.co_freevars)}):",
            f" {'async ' if kind & ~_GENERATOR else ''}def wrapper({parameters}):",
            *(f"  {line}" for line in body.splitlines()),
        ]
    )
    if source not in _compiled:
        outer = _inner_code(compile(source, "<passtime>", "exec", dont_inherit=True))
        _compiled[source] = _on_one_line(_inner_code(outer))
    code = _compiled[source]
    flags = code.co_flags | model.co_flags & _ITERABLE_COROUTINE
    return code.replace(co_name=model.co_name, co_qualname=model.co_qualname, co_flags=flags)


def _signature(code: "CodeType") -> tuple[str, str]:
    """The parameter list of `code` without defaults, and the arguments that pass all of them on."""
    keywords_end = code.co_argcount + code.co_kwonlyargcount
    positional = list(code.co_varnames[: code.co_argcount])
    keywords = code.co_varnames[code.co_argcount : keywords_end]
    rest = iter(code.co_varnames[keywords_end:])
    star = [f"*{next(rest)}"] if code.co_flags & _VARARGS else []
    stars = [f"**{next(rest)}"] if code.co_flags & _VARKEYWORDS else []
    arguments = [*positional, *star, *(f"{name}={name}" for name in keywords), *stars]
    if code.co_posonlyargcount:
        positional.insert(code.co_posonlyargcount, "/")
    parameters = [*positional, *(["*"] if keywords and not star else star), *keywords, *stars]
    return ", ".join(parameters), ", ".join(arguments)


def _inner_code(code: "CodeType") -> "CodeType":
    return next(constant for constant in code.co_consts if isinstance(constant, type(code)))


def _on_one_line(code: "CodeType") -> "CodeType":
    """Put every instruction on the first line, so that a traceback shows the `def` and no stray line.

    Each entry of CPython's location table here is: kind 13 (no columns), one code unit, a line delta of 0.
    """
    return code.replace(co_linetable=bytes([0x80 | 13 << 3, 0]) * (len(code.co_code) // 2))
