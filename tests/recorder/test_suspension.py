"""The decorator, and regions in generators and coroutines. Nesting shows who was charged for what."""

import asyncio
import contextlib
import inspect
import subprocess
import sys

import pytest

import passtime

from support.recorded import figures, spin


def test_a_decorated_function_keeps_its_signature_and_behaviour():
    @passtime.timed
    def function(a, b=2, /, c=3, *rest, d, e=5, **more):
        """Documented."""
        return a, b, c, rest, d, e, more

    with passtime.record() as recording:
        assert function(1, d=4, a=6) == (1, 2, 3, (), 4, 5, {"a": 6})
        assert function(1, 7, 8, 9, d=4, e=0) == (1, 7, 8, (9,), 4, 0, {})
    assert str(inspect.signature(function)) == "(a, b=2, /, c=3, *rest, d, e=5, **more)"
    assert function.__doc__ == "Documented."
    assert figures(recording).counts == {"function": 2}


def test_several_sites_share_one_name_and_methods_are_named_by_class():
    class Optimizer:
        @passtime.timed
        def run(self):
            return self.fold() + self.inline()

        @passtime.timed("Simplify")
        @staticmethod
        def fold():
            return 1

        @classmethod
        @passtime.timed("Simplify")
        def inline(cls):
            return passtime.timed(len)("ab")

    with passtime.record() as recording:
        assert Optimizer().run() == 3
    assert figures(recording).counts == {"Optimizer.run": 1, "Simplify": 2, "len": 1}


def test_a_decorated_function_can_recurse_deeper_than_the_c_stack():
    code = (
        "import sys, passtime\nsys.setrecursionlimit(10**7)\n"
        "@passtime.timed\ndef depth(n): return n and 1 + depth(n - 1)\n"
        "with passtime.record(): print(depth(300_000))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "300000\n"


def test_a_decorated_generator_is_not_charged_for_its_consumer():
    @passtime.timed
    def tokens():
        with passtime.timer("scan"):
            try:
                received = yield 1
                yield received
            except KeyError:
                yield "caught"
        return "end"

    with passtime.record() as recording:
        generator, results = tokens(), []
        for step in (next, lambda g: g.send("sent"), lambda g: g.throw(KeyError)):
            results.append(step(generator))
            with passtime.timer("consumer"):
                spin(0.1)
        with pytest.raises(StopIteration, match="end"):
            next(generator)
        abandoned = tokens()
        next(abandoned)
        abandoned.close()
    measured = figures(recording)
    assert inspect.isgeneratorfunction(tokens)
    assert results == [1, "sent", "caught"]
    assert measured.paths == {("tokens",), ("tokens", "scan"), ("consumer",)}
    assert (measured.counts, measured.warnings) == ({"tokens": 2, "scan": 2, "consumer": 3}, [])


def test_a_decorated_coroutine_is_not_charged_while_it_waits():
    @passtime.timed
    async def fetch():
        await asyncio.sleep(0.3)
        return 7

    with passtime.record() as recording:
        assert asyncio.run(fetch()) == 7
    assert inspect.iscoroutinefunction(fetch)
    assert figures(recording).cumulative["fetch"] < recording.profile.wall_ns - 0.29e9


def test_a_decorated_asynchronous_generator_works_and_is_closed_once():
    closed = []

    @passtime.timed
    async def lines():
        try:
            with passtime.timer("read"):
                for number in range(5):
                    await asyncio.sleep(0)
                    yield number
        finally:
            await asyncio.sleep(0)
            closed.append(True)

    async def consume():
        assert [number async for number in lines()] == [0, 1, 2, 3, 4]
        async with contextlib.aclosing(lines()) as partly:
            async for _ in partly:
                with passtime.timer("consumer"):
                    break

    with passtime.record() as recording:
        asyncio.run(consume())
    assert closed == [True, True]
    assert figures(recording).paths == {("lines",), ("lines", "read"), ("consumer",)}
    assert figures(recording).warnings == []


def test_a_with_block_across_await_is_charged_to_its_own_asyncio_task():
    async def job(name):
        with passtime.timer(name):
            for _ in range(3):
                await asyncio.sleep(0.001)
                with passtime.timer(f"{name} step"):
                    spin(0.1)

    async def main():
        with passtime.timer("main"):
            await asyncio.gather(job("a"), job("b"))

    with passtime.record() as recording:
        asyncio.run(main())
    measured = figures(recording)
    assert measured.paths == {("main",), ("a",), ("a", "a step"), ("b",), ("b", "b step")}
    assert (measured.counts["a"], measured.warnings) == (1, [])


@contextlib.contextmanager
def phase(name):
    with passtime.timer(name):
        yield


def in_exit_stack(name):
    stack = contextlib.ExitStack()
    stack.enter_context(passtime.timer(name))
    return stack


@pytest.mark.parametrize("region", [passtime.timer, passtime.Task, phase, in_exit_stack])
def test_a_with_block_across_yield_gives_a_warning(region):
    def tokens():
        with region("scan"), contextlib.suppress(KeyError):
            yield 1

    with passtime.record() as recording:
        for _ in tokens():
            spin(0.1)
    (warning,) = figures(recording).warnings
    assert "'scan' spans a yield or an await at test_suspension.py" in warning


def test_a_with_block_across_await_under_another_event_loop_gives_a_warning():
    class Pause:
        def __await__(self):
            yield

    async def job():
        with passtime.timer("job"):
            await Pause()

    with passtime.record() as recording, contextlib.suppress(StopIteration):
        coroutine = job()
        while True:
            coroutine.send(None)
            spin(0.1)
    assert "'job' spans" in figures(recording).warnings[0]


def test_a_with_block_across_an_asynchronous_yield_gives_a_warning():
    async def lines():
        with passtime.timer("read"):
            yield 1

    async def consume():
        async for _ in lines():
            spin(0.1)

    with passtime.record() as recording:
        asyncio.run(consume())
    assert "'read' spans" in figures(recording).warnings[0]


def test_blocks_that_are_not_suspended_give_no_warning():
    def tokens():
        with passtime.timer("scan"), phase("check"):
            spin(0.1)
        yield 1

    with passtime.record() as recording, phase("all"):
        list(tokens())
    assert figures(recording).warnings == []
