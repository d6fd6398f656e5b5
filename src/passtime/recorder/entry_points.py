"""Reads entry points as `importlib.metadata` does, which is too slow to import into every process."""

import os

_METADATA = (".dist-info", ".egg-info")


class EntryPoint:
    def __init__(self, name: str, value: str, distribution: str) -> None:
        self.name, self.value, self.distribution = name, value, distribution
        module, _, attribute = value.partition("[")[0].partition(":")
        self.module, self.attribute = module.strip(), attribute.strip()

    def load(self) -> object:
        found: object = __import__(self.module, fromlist=["__name__"])
        for name in filter(None, self.attribute.split(".")):
            found = getattr(found, name)
        return found


class Group:
    """Each folder is read once. Of several copies of a distribution, the first that is seen counts."""

    def __init__(self, name: str) -> None:
        self._heading = f"[{name}]"
        self._folders: dict[str, dict[str, list[EntryPoint]]] = {}

    def on(self, path: "list[str]") -> list[EntryPoint]:
        found: dict[str, list[EntryPoint]] = {}
        for folder in path:
            if isinstance(folder, str):  # as the import system skips anything else
                if folder not in self._folders:
                    self._folders[folder] = self._read_folder(folder or ".")
                found = self._folders[folder] | found
        return [entry for distribution in sorted(found) for entry in found[distribution]]

    def _read_folder(self, folder: str) -> dict[str, list[EntryPoint]]:
        try:
            names = [name for name in os.listdir(folder) if name.endswith(_METADATA)]
        except (OSError, ValueError):
            return {}
        found = {}
        for name in names:
            distribution = name.rpartition(".")[0].partition("-")[0].lower().replace(".", "_")
            found[distribution] = self._parse(_read(f"{folder}/{name}/entry_points.txt"), distribution)
        return found

    def _parse(self, text: str, distribution: str) -> list[EntryPoint]:
        entries, is_ours = [], False
        for line in map(str.strip, text.splitlines() if self._heading in text else ()):
            if line.startswith("["):
                is_ours = line == self._heading
            elif is_ours and "=" in line and not line.startswith("#"):
                name, _, value = line.partition("=")
                entries.append(EntryPoint(name.strip(), value.strip(), distribution))
        return entries


def _read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as stream:
            return stream.read().decode(errors="replace")
    except OSError:
        return ""
