"""Stands in for the native module on a platform where it does not compile. Timers work, and stay off."""


class Timer:
    def __enter__(self) -> "Timer":
        return self

    def __exit__(self, *exception: object) -> None:
        return None

    def _on(self, subject: object, kind: str) -> "Timer":
        return self

    def _for_wrappers(self) -> "Timer":
        return self


def timer(name: str, subject: object = None, *, kind: str = "function", tool: str | None = None) -> Timer:
    return Timer()


def make_timer(*arguments: object) -> Timer:
    return Timer()


def count(name: str, amount: int = 1) -> None:
    return None


def add_calls(calls: int) -> None:
    return None


def add_cost(ns: int) -> None:
    return None


def is_on() -> bool:
    return False
