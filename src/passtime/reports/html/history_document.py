"""The page of `history show`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import log, sqrt
from statistics import NormalDist, median

from msgspec.structs import asdict

from passtime.analysis.decisions.change_points import FEWEST
from passtime.analysis.decisions.trends import History, PassChange, Trend
from passtime.reports.html.addresses import id_of, pass_id
from passtime.reports.html.document import Document, Section, omission
from passtime.reports.pages.history import RAMP, commit_labels, least_span, trends_page

_MEDIAN_GAP = sqrt(2) * NormalDist().inv_cdf(0.75)
"""The median distance between two normal values, in standard deviations."""


def document(histories: Sequence[History], most: int | None) -> Document:
    """The series must all have one measure."""
    for_people = trends_page(histories, 0, RAMP)
    sections, left_out, steps = [], [], 0
    for each in histories:
        changes: defaultdict[tuple[str, str], list[PassChange]] = defaultdict(list)
        for change in each.changes:
            changes[change.tool, change.name].append(change)
        steps += sum(len(changes[trend.tool, trend.name]) for trend in each.trends)
        # The whole comes first, and then the passes that changed.
        trends = sorted(each.trends, key=lambda t: (bool(t.tool), not changes[t.tool, t.name]))[:most]
        rows = [_fields(trend, each.commits, changes[trend.tool, trend.name]) for trend in trends]
        data = {
            "commits": each.commits,
            "labels": list(commit_labels(each.commits).values()),
            "rows": rows,
            "total": len(each.trends),
            "span": least_span(each.measure),
        }
        sections.append(Section(id_of(f"series-{each.series}"), each.series, "history", data))
        left_out += [f"{item} of {each.series}" for item in omission(len(rows), len(each.trends), "pass")]
    return Document(
        title="History",
        figures=[*for_people.figures, ("steps", f"{steps:,}")],
        sections=sections,
        warnings=for_people.warnings,
        left_out=left_out,
        kept="A series keeps the passes that have steps, and then the costliest.",
        measure=histories[0].measure,
    )


def _fields(trend: Trend, commits: Sequence[str], changes: Sequence[PassChange]) -> dict[str, object]:
    starts = [commits.index(change.commit) for change in changes]
    return {
        **asdict(trend),
        "id": pass_id(trend.tool, trend.name),
        "steps": [{"at": at, **asdict(change)} for at, change in zip(starts, changes, strict=True)],
        "levels": list(_levels(trend, starts)),
        "noise": _noise(trend.known_ns),
    }


def _levels(trend: Trend, starts: Sequence[int]) -> Iterator[dict[str, float]]:
    """The median of each stretch between steps."""
    for start, end in pairwise([0, *starts, len(trend.times_ns)]):
        if known := [at for at in range(start, end) if trend.times_ns[at] is not None]:
            yield {
                "first": known[0],
                "last": known[-1],
                "ns": median(trend.times_ns[at] or 0 for at in known),
            }


def _noise(times_ns: Sequence[int]) -> float | None:
    """The standard deviation of the logarithm, from neighbouring commits so that steps do not count."""
    gaps = [abs(log(after / before)) for before, after in pairwise(times_ns) if before and after]
    return median(gaps) / _MEDIAN_GAP if len(gaps) >= FEWEST - 1 else None
