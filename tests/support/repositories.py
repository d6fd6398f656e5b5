"""Real git repositories, made quickly."""

import os
import subprocess
from pathlib import Path

from support.running import need, write

IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
}
_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Repository:
    """Unless a commit is given a date, all have the same one, so that dates tell nothing of their order."""

    def __init__(self, folder=".", *init_flags):
        self.folder = Path(folder).absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "--initial-branch=main", *init_flags)

    def git(self, *words, date=1_700_000_000):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{date} +0000")
        command = [need("git"), "-c", "protocol.file.allow=always", *map(str, words)]
        environment = os.environ | IDENTITY | _ALONE | dates
        return subprocess.check_output(command, cwd=self.folder, env=environment, text=True).strip()

    def commit(self, subject="change", files=None, **options):
        """Returns its hash."""
        for name, text in (files or {}).items():
            write(self.folder / name, text)
            self.git("add", name)
        self.git("commit", "-q", "--allow-empty", "-m", subject, **options)
        return self.git("rev-parse", "HEAD")

    def merge(self, branch):
        self.git("merge", "-q", "--no-ff", "-m", f"Merge {branch}", branch)
        return self.git("rev-parse", "HEAD")
