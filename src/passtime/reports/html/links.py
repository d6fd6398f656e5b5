"""Links to the passes and subjects of a report's page. What the page left out has a label and no address."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from passtime.analysis.kinds import FILE, HEADER
from passtime.model.names import Pass
from passtime.reports.distinct_names import distinct_labels
from passtime.reports.html.addresses import address, id_of, pass_id, subject_section
from passtime.reports.html.document import Link

PATH_KINDS = (FILE, HEADER)
_LABEL = 76


class Links:
    def __init__(
        self,
        passes: Collection[Pass],
        kept_passes: Iterable[Pass],
        kept_subjects: Mapping[str, Collection[str]],
        path_labels: Mapping[str, str],
    ) -> None:
        self._tools_of_name = Counter(key.name for key in passes)
        self._passes = {key: address("passes", row=pass_id(*key)) for key in kept_passes}
        self._subjects, self._path_labels = kept_subjects, path_labels

    def to_pass(self, key: Pass) -> Link:
        label = f"{key.tool}:{key.name}" if self._tools_of_name[key.name] > 1 else key.name
        return Link(key.name, label, self._passes.get(key))

    def to_subjects(self, kind: str, names: Sequence[str], length: int = _LABEL) -> list[Link]:
        """Their labels tell them from each other."""
        labels = self.labels(kind, names, length)
        return [Link(name, labels[name], self.address_of(kind, name)) for name in names]

    def to_path(self, path: str) -> Link:
        """A header or a compiled file."""
        href = self.address_of(HEADER, path) or self.address_of(FILE, path)
        return Link(path, self._path_labels.get(path, path), href)

    def labels(self, kind: str, names: Sequence[str], length: int = _LABEL) -> Mapping[str, str]:
        if kind in PATH_KINDS:
            return {name: self._path_labels.get(name, name) for name in names}
        return distinct_labels(names, length)

    def address_of(self, kind: str, name: str) -> str | None:
        return (
            address(subject_section(kind), row=id_of(name)) if name in self._subjects.get(kind, ()) else None
        )


def cost_list(costs: Iterable[tuple[Link, int]], total: int) -> dict[str, object]:
    """The first of `total` items, as `costList` in the scripts takes them."""
    return {"items": [{**link.fields(), "ns": ns} for link, ns in costs], "total": total}
