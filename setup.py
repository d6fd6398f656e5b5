"""The native parts. Everything else is in pyproject.toml."""

import sys
from glob import glob

from setuptools import Extension, setup

INCLUDE = "src/passtime/include"
# Linux is the tested platform. Elsewhere the package must install even if these do not compile.
OPTIONAL = sys.platform != "linux"

recorder = Extension(
    "passtime.recorder._native",
    sources=["src/passtime/recorder/binding/module.c"],
    depends=glob(f"{INCLUDE}/passtime/*.h") + glob("src/passtime/recorder/binding/*.h"),
    include_dirs=[INCLUDE],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    extra_compile_args=["-O2", "-Wall", "-Wextra"],
    py_limited_api=True,
    optional=OPTIONAL,
)

setup(ext_modules=[recorder], options={"bdist_wheel": {"py_limited_api": "cp311"}})
