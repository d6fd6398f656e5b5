"""What to change, at the top of a report's page."""

from passtime.analysis.advice.ranking import Advice
from passtime.reports.html.document import Explained
from passtime.reports.html.links import Links
from passtime.reports.pages.advice import passages

_FILES = 12


def remedies(advice: Advice, links: Links) -> list[Explained]:
    return [
        Explained(passage, list(map(links.to_path, remedy.files[:_FILES])), len(remedy.files[_FILES:]))
        for passage, remedy in zip(passages(advice, 0), advice.remedies, strict=True)
    ]
