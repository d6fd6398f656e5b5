"""The ways to start passtime."""

import subprocess
import sys
from pathlib import Path

from support.running import EXAMPLES, PASSTIME, need, write

_LAUNCHER = EXAMPLES.parent / "src/passtime/launch/launcher/main.c"


def install_command(folder, python=sys.executable):
    """The `passtime` command, with a console script as pip 23 writes it."""
    script = f"#!{python}\nimport re\nimport sys\nfrom passtime.__main__ import main\nsys.exit(main())\n"
    write(Path(folder, "passtime-python"), script).chmod(0o755)
    command = Path(folder, "passtime").absolute()
    subprocess.run([need("gcc"), "-Wall", "-Wextra", "-Werror", _LAUNCHER, "-o", command], check=True)
    return [str(command)]


def in_shell(script, *words, shell="bash", **options):
    """`words` are the script's "$@"."""
    command = [need(shell), "-c", script, shell, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def profiled(*command, start=PASSTIME):
    return [*start, "run", "--", *command]
