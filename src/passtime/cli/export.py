"""`passtime export`."""

import gzip
import sys

import click

from passtime.cli import options
from passtime.cli.emit import emit_bytes, warn
from passtime.errors import PasstimeError
from passtime.model.timeline import Timeline
from passtime.output import replacing
from passtime.readers.inputs import load
from passtime.reports.exports import FORMATS, exporter, omissions
from passtime.reports.humanize import harmless

_QUICK_LEVEL = 3
_NEXT_STEPS = {
    "perfetto": "Open it at https://ui.perfetto.dev.",
    "speedscope": "Open it at https://www.speedscope.app.",
    "pprof": "Open it with `go tool pprof -http=:`.",
    "folded": "Draw it with `flamegraph.pl --countname {unit}`.",
}


@click.command("export")
@options.inputs
@click.option("--format", "form", type=click.Choice(FORMATS), required=True, help="The viewer's format.")
@click.option("-o", "--output", required=True, metavar="FILE", help="Gzipped if it ends in .gz. - is stdout.")
@options.strict
@options.unit
def command(inputs: tuple[str, ...], form: str, output: str, strict: bool, unit_ns: int) -> None:
    """Hand a profile to another viewer.

    An INPUT is anything that `passtime report` reads. perfetto is a timeline, for which `passtime run
    --timeline` records the spans. The other formats are the call tree of all processes together.
    """
    if output == "-" and form == "pprof" and sys.stdout is not None and sys.stdout.isatty():
        raise click.BadParameter("pprof's format is binary. Name a file.", param_hint="'-o'")
    timeline = Timeline() if form == "perfetto" else None
    profile = load(inputs, strict=strict, unit_ns=unit_ns, timeline=timeline)
    if not any(process.calls.node or process.unattributed_ns for process in profile.processes):
        raise PasstimeError("The input has no flat times to export. `passtime report` shows what it has.")
    warnings = [*omissions(profile), *profile.warnings]
    parts = exporter(form).render(profile, warnings)
    if output.endswith(".gz") and form != "pprof":
        with replacing(output) as stream, gzip.GzipFile("", "wb", _QUICK_LEVEL, stream, mtime=0) as zipped:
            zipped.writelines(parts)
    else:
        emit_bytes(parts, output)
    warn(warnings)
    if output != "-" and sys.stderr is not None and sys.stderr.isatty():
        hint = _NEXT_STEPS[form].format(unit=profile.measure().suffix)
        click.echo(harmless(f"Saved {output}. {hint}"), err=True)
