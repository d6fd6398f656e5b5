"""A small compiler, and the examples of docs/plugins.md that go with it."""

import re
from pathlib import Path

from support.running import write

_MANUAL = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text()
ENTRY_POINT, ADAPTER, *_, TABLE = re.findall(r"```\w+\n(.*?)```", _MANUAL, re.DOTALL)

COMPILE = "import mycc\nprint(mycc.build('main helper'))\n"
COMPILED = "['MAIN', 'HELPER']\n"
PASSES = {"fold-constants": 2, "fold-branches": 2, "verify": 2}


def write_compiler(root, adapter=ADAPTER):
    write(
        f"{root}/mycc/__init__.py",
        """
        from mycc.passes import run_pass
        from mycc.parser import parse

        def build(text):
            functions = parse(text)
            for name in ("fold-constants", "fold-branches", "verify"):
                functions = [run_pass(name, function) for function in functions]
            return functions
        """,
    )
    write(f"{root}/mycc/parser.py", "def parse(text): return text.split()")
    write(f"{root}/mycc/passes.py", "def run_pass(name, function): return function.upper()")
    write(f"{root}/mycc/profiling.py", adapter)


def write_distribution(root, *entries, name="mycc", version="1.2"):
    """What an installer leaves beside a package."""
    folder = f"{root}/{name}-{version}.dist-info"
    write(f"{folder}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    write(f"{folder}/entry_points.txt", "\n".join(["[passtime.adapters]", *entries]))


def install_compiler(adapter=ADAPTER):
    """Returns the environment in which it is on the path."""
    write_compiler("site", adapter)
    write_distribution("site", "mycc.passes = mycc.profiling:attach")
    return {"PYTHONPATH": str(Path("site").absolute())}
