"""The native parts. Everything else is in pyproject.toml."""

import sys
from glob import glob
from importlib.util import find_spec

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
    libraries=["dl"],
    py_limited_api=True,
    optional=OPTIONAL,
)

# Not a Python module: `run` preloads it into every process of a build.
preload = Extension(
    "passtime.launch._preload",
    sources=sorted(glob("src/passtime/launch/preload/*.c")),
    depends=[f"{INCLUDE}/passtime/system.h", *glob("src/passtime/launch/preload/*.h")],
    include_dirs=[INCLUDE],
    extra_compile_args=["-O2", "-Wall", "-Wextra", "-fvisibility=hidden"],
    libraries=["dl"],
    py_limited_api=True,
)

# The build requirement pysimdjson carries simdjson's source beside its own module.
simdjson = find_spec("simdjson")
fold = Extension(
    "passtime.readers._fold",
    sources=sorted(glob("src/passtime/readers/fold/*.cpp")),
    depends=glob("src/passtime/readers/fold/*.h"),
    include_dirs=list(simdjson.submodule_search_locations) if simdjson else [],
    define_macros=[("Py_LIMITED_API", "0x030B0000"), ("NDEBUG", None)],
    extra_compile_args=["-std=c++17", "-O3", "-g0", "-Wall", "-Wextra", "-fvisibility=hidden"],
    language="c++",
    py_limited_api=True,
    optional=OPTIONAL,
)

extensions = [recorder, fold, *([preload] if sys.platform == "linux" else [])]
setup(ext_modules=extensions, options={"bdist_wheel": {"py_limited_api": "cp311"}})
