"""Writes a document as one HTML file that fetches nothing."""

import base64
import gzip
import hashlib
from collections.abc import Callable, Mapping
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from passtime import __version__
from passtime.errors import PasstimeError
from passtime.reports.html.addresses import address
from passtime.reports.html.document import Document, omission
from passtime.reports.humanize import counted, harmless, shortened
from passtime.reports.top import limit

Maker = Callable[[int | None], Document]
"""Takes the most rows that a table may have, or None for all."""

ROWS = 2_000
_MOST_DATA = 6_000_000
"""With plotly's 2 MB, this keeps a page under 10 MB."""
_MOST_WARNINGS = 200
_LONGEST_NAME = 10_000
"""In the data. A function of a small C++ file that uses the standard library can pass 2,000."""
_LONGEST_TEXT = 2_000
"""In the template, which is not compressed."""
_LAST_SCRIPT = "start.js"


def render(make: Maker, top: int | None, inputs: Mapping[str, str]) -> str:
    """`inputs` are what the page was made from, by their roles."""
    rows = limit(top, ROWS)
    while True:
        document = make(rows)
        cleaner = _TextCleaner(None if top == 0 else _LONGEST_NAME)
        content = msgspec.to_builtins({"measure": document.measure, "sections": document.sections})
        data = _packed(msgspec.json.encode(cleaner.cleaned(content)))
        if top is not None or rows is None or len(data) <= _MOST_DATA or rows == 1:
            break
        rows //= 2
    warnings = document.warnings[: None if top == 0 else _MOST_WARNINGS]
    left_out = [*document.left_out, *omission(len(warnings), len(document.warnings), "warning")]
    script = _joined("scripts")
    plotly = _plotly_script() if document.has_charts else b""
    return _template().render(
        document=document,
        inputs=inputs,
        address=address,
        warnings=warnings,
        left_out=left_out,
        cut=cleaner.cut and f"{counted(len(cleaner.cut), 'name')} of over {_LONGEST_NAME:,} characters",
        version=__version__,
        allowed_scripts=Markup(" ".join(map(_digest, (script.encode(), plotly)))),
        style=Markup(_joined("styles")),
        script=Markup(script),
        data=Markup(data),
        plotly=Markup(_packed(plotly)),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("passtime.reports.html"),
        autoescape=True,
        finalize=_TextCleaner(_LONGEST_TEXT).cleaned,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("page.html")


class _TextCleaner:
    """Spells out the control characters of texts and cuts them to a bound. `cut` has those that were over."""

    def __init__(self, longest: int | None) -> None:
        self._longest = longest
        self.cut: set[str] = set()

    def cleaned(self, value: Any) -> Any:
        if value is None or type(value) is int:
            return value
        if type(value) is str:
            if self._longest and len(value) > self._longest:
                self.cut.add(value)
                value = shortened(value, self._longest)
            return harmless(value)
        if isinstance(value, dict):
            return {key: self.cleaned(item) for key, item in value.items()}
        return list(map(self.cleaned, value)) if isinstance(value, list | tuple) else value


def _joined(folder: str) -> str:
    """The scripts become one module, so each can use what any other declares once the last has started."""
    parts = sorted((files(__package__) / folder).iterdir(), key=lambda p: (p.name == _LAST_SCRIPT, p.name))
    return "\n".join(part.read_text("utf-8") for part in parts if part.name.endswith((".js", ".css")))


def _plotly_script() -> bytes:
    """Found without importing plotly, whose Python code is not used."""
    spec = find_spec("plotly")
    path = Path(spec.origin).parent / "package_data" / "plotly.min.js" if spec and spec.origin else None
    if path is None or not path.is_file():
        raise PasstimeError("The page's charts need plotly's script. Install it with `pip install plotly`.")
    return path.read_bytes()


def _packed(content: bytes) -> str:
    """Base64 has no `<`, so nothing in the content can end the element that holds it."""
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _digest(script: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'"
