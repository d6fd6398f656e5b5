import pytest

from support.coverage import coverage
from support.workloads import assert_agree, counts, last_json, need_compiler, plain, profiled, seconds

CIRCUITS = {"qft_40", "qft_48", "volume_30", "volume_36"}


@pytest.fixture(autouse=True)
def _qiskit(folder):
    need_compiler("qiskit")


@pytest.mark.slow
def test_passes_cover_the_compile_agree_with_a_users_callback_and_change_nothing():
    source = """
        import collections, json, passtime, qiskit_transpile
        entries, times = collections.Counter(), collections.Counter()
        def callback(pass_, time, **_):
            entries[pass_.name()] += 1
            times[pass_.name()] += time
        with passtime.timer("whole"):
            print(qiskit_transpile.build(callback=callback))
        print(json.dumps([entries, times]))
    """
    ran = profiled(source)
    entries, times = last_json(ran)
    assert entries["SabreLayout"] == 4
    assert counts(ran, "qiskit") == entries | {"_run_workflow": 4, "circuit_to_dag": 4, "dag_to_circuit": 4}
    assert_agree(ran, {name: seconds(ran, name) for name in times}, times)
    assert coverage(ran.path, "qiskit", "whole", leave_out=["_run_workflow"]) >= 0.9
    assert set(ran.subjects("circuit")) == CIRCUITS
    assert ran.stdout.splitlines()[:-1] == plain(source).splitlines()[:-1]
    assert ran.warnings == []


def test_workers_are_followed_and_a_pass_that_is_skipped_is_not_counted():
    ran = profiled(
        """
        from qiskit import QuantumCircuit, transpile
        from qiskit.transpiler import PassManager
        from qiskit.transpiler.passes import Width
        if __name__ == "__main__":
            circuits = [QuantumCircuit(2, name=name) for name in "ab"]
            transpile(circuits, basis_gates=["u", "cx"], num_processes=2)
            PassManager([Width(), Width()]).run(circuits, num_processes=2)
        """,
        env={"QISKIT_PARALLEL": "TRUE"},
    )
    assert ran.json["process_count"] >= 3
    assert {"_run_workflow": 4, "Width": 2, "generate_preset_pass_manager": 1}.items() <= ran.counts.items()
    assert set(ran.subjects("circuit")) == {"a", "b"}
