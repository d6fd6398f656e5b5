"""Who includes each header: directly, by which timed chains, and from which source files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from passtime.analysis.budget.header_readers import Readers
from passtime.analysis.budget.reading_files import reading_files
from passtime.analysis.budget.subjects import HeaderRow
from passtime.reports.html.links import Links

_FILES_PER_ROW, _FEWEST_FILES = 20, 10
"""The headers share so many files for each row that a table may have, and each gets at least the fewest."""


class Includes:
    """A path is a number in the rows, and `paths` has its link, since few paths make up all the chains."""

    def __init__(self, readers: Readers, headers: Sequence[str], most: int | None) -> None:
        most_files = most and max(most * _FILES_PER_ROW // len(headers), _FEWEST_FILES)
        self._readers, self._files = readers, reading_files(readers, headers, most_files)
        self._numbers: dict[str, int] = {}

    def fields(self, row: HeaderRow) -> dict[str, object]:
        return {
            "chains": [
                {"via": self._numbered(chain.via), "count": chain.count, "ns": chain.cumulative_ns}
                for chain in row.chains
            ],
            "included_by": [(*self._numbered([each.name]), each.count) for each in row.included_by],
            "includer_count": self._readers.includer_count(row.name),
            "files": self._by_chain(self._files[row.name]),
        }

    def paths(self, links: Links) -> list[Mapping[str, object]]:
        """Of the rows so far."""
        return [links.to_path(path).fields() for path in self._numbers]

    def _by_chain(self, chains: Mapping[str, tuple[str, ...]]) -> list[object]:
        files = defaultdict[tuple[str, ...], list[str]](list)
        for file, via in chains.items():
            files[via].append(file)
        commonest = sorted(files, key=lambda via: -len(files[via]))
        return [(self._numbered(via), self._numbered(files[via])) for via in commonest]

    def _numbered(self, paths: Iterable[str]) -> list[int]:
        return [self._numbers.setdefault(path, len(self._numbers)) for path in paths]
