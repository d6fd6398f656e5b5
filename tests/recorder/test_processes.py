"""Nothing is lost or counted twice, however processes start, wait and end."""

import os
import resource
import signal

import pytest

import passtime

from support.recorded import figures
from support.running import MS, run_script

pytestmark = pytest.mark.usefixtures("folder")


def test_a_child_forked_inside_a_region_starts_empty():
    ran = run_script("""
        import os, passtime
        passtime.count("forks")
        with passtime.timer("outer"):
            pid = os.fork()
            if pid:
                os.waitpid(pid, 0)
            else:
                with passtime.timer("child"):
                    spin(200)
    """)
    assert ran.counts == {"outer": 1, "child": 1}
    assert ran.json["counters"] == {"forks": 1}
    assert ran.passes["child"]["flat_ns"] >= 200 * MS <= ran.json["waiting_ns"] + 50 * MS
    assert ran.passes["outer"]["cumulative_ns"] + ran.json["waiting_ns"] <= ran.json["wall_ns"]
    assert ran.warnings == []


def test_record_includes_forked_children():
    with passtime.record() as recording:
        if (pid := os.fork()) == 0:
            with passtime.timer("child"):
                pass
            os._exit(0)
        os.waitpid(pid, 0)
    assert figures(recording).counts == {"child": 1}
    assert len(recording.profile.processes) == 2


@pytest.mark.parametrize(
    "wait",
    [
        "subprocess.run(['sleep', '0.3'], capture_output=True)",
        "os.system('sleep 0.3')",
        "ThreadPoolExecutor().submit(time.sleep, 0.3).result()",
        "q = multiprocessing.Queue(); threading.Timer(0.3, q.put, [1]).start(); q.get()",
        "multiprocessing.Pool(1).map(time.sleep, [0.3])",
        "q = multiprocessing.JoinableQueue(); q.put(1); later(q.task_done); q.join()",
        "q = multiprocessing.Queue(1); q.put(1); later(q.get); q.put(2)",
        "q = multiprocessing.SimpleQueue(); later(q.get); q.put(bytes(1 << 20))",
        "e = multiprocessing.Event(); later(e.set); assert e.wait()",
        "b = multiprocessing.Barrier(2); later(b.wait); b.wait()",
        "c = multiprocessing.Condition(); c.acquire(); assert not c.wait(timeout=0.3)",
        "s = multiprocessing.Semaphore(0); assert not s.acquire(timeout=0.3)",
        "k = multiprocessing.Lock(); k.acquire(); later(k.release); contextlib.ExitStack().enter_context(k)",
        "p = multiprocessing.Process(target=time.sleep, args=[0.3]); p.start(); p.join()",
        "m = multiprocessing.Manager(); m.Event().wait(0.3)",
    ],
)
def test_waiting_for_others_is_not_work(wait):
    ran = run_script(f"""
        import contextlib, multiprocessing, os, subprocess, threading, passtime
        from concurrent.futures import ThreadPoolExecutor
        def later(action):
            threading.Timer(0.3, action).start()
        with passtime.timer("link"):
            {wait}
    """)
    assert ran.status == 0
    assert ran.json["waiting_ns"] >= 250 * MS
    assert ran.passes["link"]["cumulative_ns"] + ran.json["waiting_ns"] <= ran.json["wall_ns"]


def test_a_lock_still_travels_to_a_spawned_worker_whose_wait_for_it_is_not_work():
    ran = run_script("""
        import multiprocessing, passtime
        @passtime.timed
        def unit(lock):
            print(lock.acquire(timeout=0.3), lock.acquire(False))
        if __name__ == "__main__":
            context = multiprocessing.get_context("spawn")
            with (lock := context.Lock()) as taken:
                worker = context.Process(target=unit, args=[lock])
                worker.start()
                worker.join()
            print(taken)
    """)
    assert ran.stdout == "False False\nTrue\n"
    assert ran.json["waiting_ns"] >= 250 * MS


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_that_a_pool_terminates_keep_their_counts_and_their_tool(method):
    ran = run_script(f"""
        import multiprocessing, passtime
        @passtime.timed
        def unit(n):
            passtime.count("units")
        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                pool.map(unit, range(50))
    """)
    assert [(row["tool"], row["count"]) for row in ran.json["passes"] if row["name"] == "unit"] == [
        ("mycc", 50)
    ]
    assert (ran.json["counters"], ran.warnings) == ({"units": 50}, [])


@pytest.mark.parametrize(
    ("end", "status", "fate"),
    [("os._exit(3)", 3, "exited"), ("os.kill(os.getpid(), 9)", 137, "died"), ("os.abort()", 134, "died")],
)
def test_the_report_names_the_pass_in_which_a_process_ended(end, status, fate):
    ran = run_script(f"""
        import os, passtime
        with passtime.timer("codegen"), passtime.timer("regalloc"):
            spin(20)
            with passtime.timer("spill"):
                pass
            {end}
    """)
    assert ran.status == status
    assert ran.counts == {"codegen": 1, "regalloc": 1, "spill": 1}
    assert ran.passes["regalloc"]["flat_ns"] >= 19 * MS
    assert any(f"mycc {fate} in the pass 'regalloc' (in codegen)" in text for text in ran.warnings)


def test_a_process_that_goes_through_exec_is_one_process():
    ran = run_script("""
        import os, sys, passtime
        with passtime.timer(f"stage {len(sys.argv)}"):
            pass
        if len(sys.argv) == 1:
            os.execv(sys.executable, [sys.executable, sys.argv[0], "again"])
    """)
    assert (ran.counts, ran.json["process_count"]) == ({"stage 1": 1, "stage 2": 1}, 1)


def test_177_processes_of_which_some_are_killed_give_exact_counts():
    ran = run_script("""
        import os, signal, passtime
        def compile_unit(unit):
            for function in range(unit + 1):
                with passtime.timer("parse"), passtime.timer("check", subject=f"f{function}"):
                    passtime.count("symbols", 3)
            with passtime.timer("emit"):
                if unit % 10 == 0:
                    os.kill(os.getpid(), signal.SIGKILL)
            os._exit(0)
        with passtime.timer("drive"):
            for first in range(0, 176, 8):
                for pid in [os.fork() or compile_unit(unit) for unit in range(first, first + 8)]:
                    os.waitpid(pid, 0)
    """)
    functions = 176 * 177 // 2
    assert ran.json["process_count"] == 177
    assert ran.counts == {"drive": 1, "parse": functions, "check": functions, "emit": 176}
    assert ran.json["counters"] == {"symbols": 3 * functions}
    assert ran.subjects("function")["f170"]["count"] == 6
    assert ran.warnings == [
        "mycc died in the pass 'emit', which is charged up to its last event. (18 processes)"
    ]


def test_garbage_collection_and_imports_lower_flat_time_and_not_cumulative_time(folder):
    (folder / "slow.py").write_text("import time\ntime.sleep(0.1)")
    ran = run_script("""
        import gc, passtime
        class Cycle:
            def __del__(self):
                time.sleep(0.1)
        with passtime.timer("lower"):
            import slow
            cycle = Cycle()
            cycle.me = cycle
            del cycle
            gc.collect()
    """)
    # On a busy machine, a little of a pause can be taken for a wait for a core.
    assert min(ran.passes[name]["flat_ns"] for name in ("imports", "garbage collection")) >= 90 * MS
    assert ran.passes["lower"]["cumulative_ns"] - ran.passes["lower"]["flat_ns"] >= 180 * MS


@pytest.mark.parametrize("room", [0, 100_000])
def test_a_disk_without_room_stops_the_recording_and_not_the_compiler(room):
    ran = run_script(
        f"""
        import os, resource, signal, passtime
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {resource.RLIM_INFINITY}))
        if pid := os.fork():
            raise SystemExit(os.waitpid(pid, 0)[1])
        for index in range(20_000):
            with passtime.timer("pass", subject=index):
                pass
        print("compiled")
        """
    )
    assert (ran.status, ran.stdout) == (0, "compiled\n")
    assert any(("stopped recording" if room else "could not write its file") in text for text in ran.warnings)
    assert (0 < ran.counts.get("pass", 0) < 20_000) == bool(room)


def test_a_kill_at_any_moment_loses_no_finished_region():
    ran = run_script(f"""
        import mmap, os, random, passtime
        random.seed(1)
        finished, total = memoryview(mmap.mmap(-1, 8)).cast("q"), 0
        for _ in range(200):
            finished[0] = 0
            if (pid := os.fork()) == 0:
                while True:
                    with passtime.timer("step", subject=finished[0] % 300):
                        pass
                    finished[0] += 1
            time.sleep(random.random() / 200)
            os.kill(pid, {signal.SIGKILL})
            os.waitpid(pid, 0)
            total += finished[0]
        print(total)
    """)
    assert 0 < int(ran.stdout) <= ran.counts["step"] <= int(ran.stdout) + 200
    assert not any("damaged" in text for text in ran.warnings)


def test_a_block_in_a_generator_that_is_never_finished_gives_a_warning():
    ran = run_script("""
        import passtime
        def tokens():
            with passtime.timer("lex"):
                yield 1
        with passtime.record() as recording:
            next(generator := tokens())
        print(recording.profile.warnings)
    """)
    assert "'lex' was never left" in ran.stdout
    assert any("'lex' was never left" in text for text in ran.warnings)
