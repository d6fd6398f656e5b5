"""The file of a compile whose tools get only temporary files from their driver."""

import pytest

from support.native import PROGRAM, leaves_no_mark
from support.running import need, need_flags, run, write

pytestmark = pytest.mark.usefixtures("folder")

KERNEL = "__global__ void twice(int *x) { *x *= 2; }\n"


def files_of(ran, program):
    return {row["file"] for row in ran.json["processes"] if row["program"] == program}


def test_a_link_with_lto_has_its_output_as_its_file():
    need_flags("gcc", "-flto")
    script = "mkdir bin; gcc -flto -frandom-seed=1 -c main.c && cd bin && gcc -flto ../main.o -o app"
    ran = leaves_no_mark(script, {"main.c": PROGRAM})
    assert set(ran.subjects("file")) == {"main.c", "bin/app"}
    assert files_of(ran, "lto1") == {"bin/app"}


def test_a_link_that_compiles_nothing_is_in_no_file():
    write("main.c", PROGRAM)
    assert set(run(need("gcc"), "main.c", "-o", "app").subjects("file")) == {"main.c"}


@pytest.mark.slow
def test_all_of_nvccs_tools_work_on_its_source():
    write("src/k.cu", KERNEL)
    ran = run(need("nvcc"), "-c", "src/k.cu")
    assert ran.status == 0
    files = ran.subjects("file")
    assert set(files) == {"src/k.cu"} == files_of(ran, "cc1plus") == files_of(ran, "ptxas")
    assert files["src/k.cu"]["flat_ns"] > 0.95 * ran.json["work_ns"]


@pytest.mark.slow
def test_each_of_nvccs_sources_has_its_own_host_compile():
    write("a.cu", KERNEL), write("b_a.cu", KERNEL), write("main.c", PROGRAM)
    ran = run(need("nvcc"), "-c", "a.cu", "b_a.cu", "main.c")
    assert ran.status == 0
    assert set(ran.subjects("file")) == {"a.cu", "b_a.cu", "main.c"}
