import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.coverage import coverage
from support.running import EXAMPLES, run, run_script, write

MODULES = {"geometry", "sorting", "tokens", "wordcount"}


@pytest.fixture(autouse=True)
def sources(folder):
    pytest.importorskip("Cython")
    for source in (EXAMPLES / "cython_build").glob("*.pyx"):
        shutil.copy(source, folder)


def test_counts_equal_cythons_own_timings_and_the_passes_cover_the_compile():
    ran = run_script("""
        import json, passtime
        from Cython.Build import cythonize
        from Cython.Compiler.Pipeline import get_timings
        with passtime.timer("whole"):
            cythonize("*.pyx", quiet=True)
        print(json.dumps(get_timings()))
    """)
    own = json.loads(ran.stdout)
    assert len(own) > 30
    assert {name: ran.passes[name]["count"] for name in own} == {name: n for name, (_, n) in own.items()}
    assert coverage(ran.path, "cython", within="whole", leave_out=["cythonize_one"]) >= 0.9
    assert ran.warnings == []


@pytest.mark.slow
def test_two_workers_lose_no_module_and_write_the_same_c():
    write("build.py", "from Cython.Build import cythonize\nif __name__ == '__main__':\n"
          "    cythonize('*.pyx', nthreads=2, force=True)")  # fmt: skip
    subprocess.run([sys.executable, "build.py"], check=True, capture_output=True)
    plain = {name: Path(f"{name}.c").read_bytes() for name in MODULES}
    ran = run(sys.executable, "build.py")
    assert {name: row["count"] for name, row in ran.subjects("module").items()} == dict.fromkeys(MODULES, 1)
    assert ran.counts["generate_pyx_code_stage"] == len(MODULES)
    assert {name: Path(f"{name}.c").read_bytes() for name in MODULES} == plain


@pytest.mark.slow
def test_a_compile_error_reads_as_it_does_without_passtime():
    write("bad.pyx", "cdef int x = 'a' +")
    command = [sys.executable, "-m", "cython", "-3", "bad.pyx"]
    plain, ran = subprocess.run(command, capture_output=True, text=True), run(*command)
    assert ran.status == plain.returncode == 1
    assert ran.stderr.startswith(plain.stderr)
    assert ran.counts["parse"] == 1


def test_a_version_without_the_hook_runs_on_and_gives_a_warning():
    write("Cython/__init__.py", "__version__ = '9.0'")
    write("Cython/Compiler/Pipeline.py", "")
    ran = run_script("import Cython.Compiler.Pipeline\nprint('compiled')")
    assert ran.stdout == "compiled\n"
    assert any("could not attach to Cython.Compiler.Pipeline" in text for text in ran.warnings)
    assert any("cython 9.0 was imported" in text for text in ran.warnings)
