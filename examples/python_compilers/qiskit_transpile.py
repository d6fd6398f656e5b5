"""Qiskit transpiles four circuits at its highest level of optimisation.

passtime run -- python qiskit_transpile.py
QISKIT_PARALLEL=TRUE passtime run -- python qiskit_transpile.py 2
"""

import sys

from qiskit.circuit.library import quantum_volume
from qiskit.synthesis import synth_qft_full
from qiskit.transpiler import CouplingMap, generate_preset_pass_manager

CIRCUITS = [
    synth_qft_full(40, name="qft_40"),
    synth_qft_full(48, name="qft_48"),
    quantum_volume(30, seed=1).copy("volume_30"),
    quantum_volume(36, seed=2).copy("volume_36"),
]
MANAGER = generate_preset_pass_manager(
    3, coupling_map=CouplingMap.from_heavy_hex(5), basis_gates=["rz", "sx", "x", "cz"], seed_transpiler=7
)


def build(processes=1, callback=None):
    circuits = MANAGER.run(CIRCUITS, num_processes=processes, callback=callback)
    return "\n".join(f"{circuit.name}: {dict(circuit.count_ops())}" for circuit in circuits)


if __name__ == "__main__":
    print(build(*map(int, sys.argv[1:])))
