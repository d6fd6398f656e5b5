"""The native parts. Everything else is in pyproject.toml."""

import os
import platform
import shlex
import subprocess
import sys
import sysconfig
from glob import glob
from importlib.util import find_spec

from setuptools import Command, Extension, setup
from setuptools.command.build_ext import build_ext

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
    depends=[*glob(f"{INCLUDE}/passtime/*.h"), *glob("src/passtime/launch/preload/*.h")],
    include_dirs=[INCLUDE],
    extra_compile_args=["-O2", "-Wall", "-Wextra", "-fvisibility=hidden"],
    extra_link_args=["-static-libgcc"],  # for an unwinder of its own
    libraries=["dl"],
    py_limited_api=True,
)

# What a static program's children preload, under each name that a loader on x86 can give $PLATFORM.
copies = [
    Extension(f"{preload.name}_{name}", sources=preload.sources, py_limited_api=True)
    for name in ("x86_64", "haswell", "xeon_phi")
]
empties = [
    Extension(
        f"{preload.name}_{name}",
        sources=["src/passtime/launch/preload/foreign/empty.c"],
        extra_compile_args=["-m32"],
        extra_link_args=["-m32", "-nostdlib"],
        py_limited_api=True,
        optional=True,
    )
    for name in ("i686", "i586")
]


class BuildWithCopies(build_ext):
    def build_extensions(self) -> None:
        self.parallel = None  # the copies need their original
        super().build_extensions()

    def build_extension(self, extension: Extension) -> None:
        if extension in copies:
            self.copy_file(self.get_ext_fullpath(preload.name), self.get_ext_fullpath(extension.name))
        else:
            super().build_extension(extension)


# The build requirement pysimdjson carries simdjson's source beside its own module.
simdjson = find_spec("simdjson")
fold = Extension(
    "passtime.readers._fold",
    sources=sorted(glob("src/passtime/readers/fold/*.cpp")),
    depends=[*glob("src/passtime/readers/fold/*.h"), *glob("src/passtime/model/native/*.h")],
    include_dirs=list(simdjson.submodule_search_locations) if simdjson else [],
    define_macros=[("Py_LIMITED_API", "0x030B0000"), ("NDEBUG", None)],
    extra_compile_args=["-std=c++17", "-O3", "-g0", "-Wall", "-Wextra", "-fvisibility=hidden"],
    language="c++",
    py_limited_api=True,
    optional=OPTIONAL,
)

columns = Extension(
    "passtime.model._columns",
    sources=["src/passtime/model/native/module.cpp"],
    depends=fold.depends,
    define_macros=fold.define_macros,
    extra_compile_args=fold.extra_compile_args,
    language="c++",
    py_limited_api=True,
    optional=OPTIONAL,
)

LAUNCHER = "src/passtime/launch/launcher/main.c"


class BuildLauncher(Command):
    """Compiles the `passtime` command, where setuptools would copy scripts."""

    def initialize_options(self) -> None:
        self.build_dir = ""

    def finalize_options(self) -> None:
        self.build_dir = self.get_finalized_command("build").build_scripts

    def get_source_files(self) -> list[str]:
        return [LAUNCHER]

    def run(self) -> None:
        os.makedirs(self.build_dir, exist_ok=True)
        compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC"))
        flags = [word for name in ("CFLAGS", "LDFLAGS") for word in shlex.split(os.environ.get(name, ""))]
        output = os.path.join(self.build_dir, "passtime")
        subprocess.run([*compiler, "-O2", "-Wall", "-Wextra", LAUNCHER, *flags, "-o", output], check=True)


extensions, scripts, console_script = [recorder, fold, columns], [], "passtime"
if sys.platform == "linux":
    extensions += [preload, *(copies + empties if platform.machine() == "x86_64" else [])]
    scripts, console_script = [LAUNCHER], "passtime-python"
setup(
    ext_modules=extensions,
    scripts=scripts,
    entry_points={"console_scripts": [f"{console_script} = passtime.__main__:main"]},
    cmdclass={"build_ext": BuildWithCopies, "build_scripts": BuildLauncher},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
