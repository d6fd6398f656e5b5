"""Arguments and options that several commands take."""

import re
from decimal import Decimal

import click

from passtime.recorder.rules import Rule

_NS_PER = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9, "h": 3600 * 10**9}
_AMOUNT = r"\d+(?:\.\d*)?|\.\d+"
_TERM = rf"({_AMOUNT}) ?({'|'.join(_NS_PER)}) ?"

inputs = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
strict = click.option("--strict", is_flag=True, help="Fail on a file in a folder that cannot be read.")
top = click.option(
    "--top", metavar="N", type=click.IntRange(min=0), help="Show N rows, or with 0 everything."
)
output = click.option("-o", "--output", metavar="FILE", help="Write to FILE, not to standard output.")
max_subjects = click.option(
    "--max-subjects",
    metavar="N",
    type=click.IntRange(0, 10**9),
    help="Keep the N costliest headers, templates and functions of each trace, to save memory.",
)


def duration_ns(text: str) -> int:
    """Nanoseconds from `10.1s`, `250ms` or `1m30s`. A bare number is in seconds."""
    spelled = f"{text}s" if re.fullmatch(_AMOUNT, text) else text
    ns = int(sum(Decimal(amount) * _NS_PER[unit] for amount, unit in re.findall(_TERM, spelled)))
    if not re.fullmatch(f"(?:{_TERM})+", spelled) or not 0 < ns < 2**63:
        raise ValueError(f"{text!r} is not a duration such as 10.1s, 250ms or 1m30s.")
    return ns


def unit_ns(text: str) -> int:
    """Nanoseconds from `us`, or from the period of a sampler, such as `10ms`."""
    if text not in _NS_PER and not re.fullmatch(_TERM, text):
        raise ValueError(f"{text!r} is not ns, us, ms, s or a period such as 10ms.")
    return _NS_PER.get(text) or duration_ns(text)


unit = click.option(
    "--unit",
    "unit_ns",
    metavar="UNIT",
    type=unit_ns,
    default="ns",
    help="The unit of folded stacks: ns, us, ms, s, or a sampler's period such as 10ms.  [default: ns]",
)


def renaming(text: str) -> tuple[str, str]:
    """`OLD=NEW`, split at the last `=` because OLD may be a name such as `operator=`."""
    old, _, new = text.rpartition("=")
    if not old or not new or not new.isprintable():
        raise ValueError(f"{text!r} is not of the form OLD=NEW.")
    return old, new


by = click.option(
    "--by",
    metavar="KIND",
    help="Show time by subject: file, header, template, function, function-set, crate, code and so on.",
)
focus = click.option("--focus", metavar="PASS", multiple=True, help="Keep only the time inside a pass.")
hide = click.option("--hide", metavar="PASS", multiple=True, help="Give a pass's flat time to its caller.")
rename = click.option(
    "--rename",
    metavar="OLD=NEW",
    type=renaming,
    multiple=True,
    help="Rename passes. Those that get the same name become one.",
)


def timer_rule(text: str) -> str:
    try:
        return Rule(text).text
    except ValueError:
        raise ValueError(f"{text!r} is not of the form MODULE:QUALNAME[=NAME].") from None


def subject_pattern(text: str) -> tuple[str, str]:
    kind, _, pattern = text.partition("=")
    if not kind or not pattern:
        raise ValueError(f"{text!r} is not of the form KIND=GLOB, such as function=main.")
    return kind, pattern
