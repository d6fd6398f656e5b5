import pytest

from support.coverage import coverage
from support.workloads import counts, last_json, need_compiler, plain, profiled


@pytest.fixture(autouse=True)
def _vyper(folder):
    need_compiler("vyper")


@pytest.mark.slow_after_first
@pytest.mark.parametrize(("venom", "expected"), [(True, "LivenessAnalysis"), (False, "optimize")])
def test_passes_cover_the_compile_and_change_nothing(venom, expected):
    source = f"""
        import passtime, vyper_contract
        with passtime.timer("whole"):
            print(vyper_contract.build({venom}))
    """
    ran = profiled(source)
    assert {"vyper_module", "_annotate", "assembly", expected} <= set(counts(ran, "vyper"))
    assert coverage(ran.path, "vyper", "whole") >= 0.9
    assert set(ran.subjects("contract")) == {"token.vy"}
    assert ran.stdout == plain(source)
    assert ran.warnings == []


def test_venoms_passes_in_a_worker_are_counted_as_a_users_profiler_counts_them():
    ran = profiled("""
        import collections, concurrent.futures, json, sys, vyper_contract as example
        example.SOURCE = example.HEAD + example.PAYMENT.format(rate=1)

        def work():
            entries = collections.Counter()
            def see(frame, event, _):
                if event == "call" and frame.f_code.co_name in ("run_pass", "analyze"):
                    if frame.f_globals["__name__"].startswith("vyper.venom"):
                        entries[type(frame.f_locals["self"]).__name__] += 1
            sys.setprofile(see)
            example.build()
            sys.setprofile(None)
            return entries

        if __name__ == "__main__":
            with concurrent.futures.ProcessPoolExecutor(1) as pool:
                print(json.dumps(pool.submit(work).result()))
    """)
    entries = last_json(ran)
    assert {"SCCP", "FunctionInlinerPass", "CFGAnalysis"} <= set(entries)
    assert {name: ran.counts[name] for name in entries} == entries
    assert "__main_entry" in ran.subjects("function")
