"""Takes out of a case's files what differs even between two plain runs, and the known differences."""

import gzip
import json
import re
import subprocess
from tempfile import NamedTemporaryFile

_TEMPORARY_NAMES = [
    (rb"(?<=-)[0-9a-f]{6}(?=\.\w|\b(?<![0-9]{6}))", b"XXXXXX"),  # clang
    (rb"(?<=\.)[0-9a-f]{4}(?=\.json)", b"XXXX"),  # -gen-cdb-fragment-path
    (rb"(?<=-)[0-9a-f]{8}(?=[.\w]*\.tmp)", b"XXXXXXXX"),  # an output that clang did not finish
    (rb"\bcc[0-9A-Za-z]{6}\b", b"ccXXXXXX"),  # GCC
    (rb"\bgo-build\d+", b"go-buildN"),
    (rb"\bghc\d+_", b"ghcN_"),
    (rb"\b(rustc|rmeta)[0-9A-Za-z]{6}\b", rb"\1XXXXXX"),
]
_ADDRESSES_AND_PIDS = [
    (rb"\[0x[0-9a-f]*", b"[ADDRESS"),  # a limit on files may cut it short
    (rb"0x0*[1-7][0-9a-f]{11}\b", b"ADDRESS"),
    (rb'"(id|pass)": "0x[0-9a-f]+"', b"ID"),  # GCC's saved remarks
    (rb'(?<="output": )"[^"]*"(?=.*"-fsyntax-only")', b"NONE"),  # clang 14's -MJ prints stray memory
    (rb"(\.sh: line \d+:) +\d+ ", rb"\1 PID "),
    (rb"(?m)^ +\d+ (?=[A-Z][a-zA-Z ]{20})", b" PID "),
]
_OUR_FRAME = [
    # The manual tells of it: the stack dump of a crash that could not be repeated has a frame more.
    (rb"(?m)^(\d+ +)?\S*_preload\w*\.abi3\.so.*\n", b""),
    (rb"(?m)^\d+ +(\S+) +(?=ADDRESS)", rb"FRAME \1 "),
]
_OTHER_TIMES = [
    (rb"alloc=\d+ time=[\d.]+|finished in .*|[-\d]+ [\d:.]+ UTC", b"TIMES"),  # GHC
    (rb"(?m)(?<=time:) +[\d.]+s|(?<=Memory used:) +\d+K", b" TIME"),  # tsc
    (rb"(?m)(?<=^I/O )(read|write): +[\d.]+s", b" TIME"),
    (rb"(?m)^(BenchmarkCompile:\S+) .*", rb"\1"),  # Go
]
_ASKS_FOR_TIMES = re.compile(
    r"-ftime-report|-fstats|-Q\b|-time\b|-Ztime-|proc-stat|PROC_STAT|-save-stats|-fmem-"
)
_TIMES = [
    (rb"\{heap \d+k\}", b"{heap}"),
    # Rows are sorted by time, and GCC leaves out the short ones. Headings and totals stay.
    (rb"(?m)^ (?!TOTAL).+: +\d+\.\d\d \(.*\n", b""),
    (rb"(?m)^( +(\d+\.\d+ \( *[\d.]+%\)|-----))+ +(?!Total\b)\S.*\n", b""),
    (rb"(?m)^( +(\d+\.\d+ \( *[\d.]+%\)|-----))+", b"TIMES"),
    (rb" +-+(User Time|System Time|User\+System)-+", b""),
    (rb" *\d+\.\d+(e[-+]\d+)?( *\(\d+%\))?", b" TIME"),
    (rb"(?m)(mem=|rss: *|-> *|\( *[-+])\d+ ?(Kb|MB)|(,\d+){3}$", b"SIZE"),
]


def masked(files, script):
    """Files whose names are the same once masked are joined."""
    rules = _TEMPORARY_NAMES + _ADDRESSES_AND_PIDS + _OUR_FRAME
    text_rules = _TIMES if _ASKS_FOR_TIMES.search(script) else []
    text_rules = (
        _OTHER_TIMES if re.search(r"-ddump-|-v2|--(extendedD|d)iagnostics|-bench", script) else text_rules
    )
    groups = {}
    for name, data in files.items():
        if name.split()[0].endswith(".gz") and data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        if data.startswith(b"gpch"):  # GCC's precompiled header is an image of its memory
            data = b"gpch"
        if data[257:262] == b"ustar":  # a header's checksum covers a temporary name
            data = re.sub(rb"(?s)[0-7]{6}\0 (?=.{101}ustar)", b"CHECKSUM", data)
        if " ghc " in script and data.startswith(b"\x7fELF"):
            data = _without_local_names(data)
        data = _apply(rules, _outline_of_trace(data) or data)
        data = data if b"\0" in data else _apply(text_rules, data)
        groups.setdefault(_apply(_TEMPORARY_NAMES, name.encode()).decode(), []).append(data)
    return {name: b"".join(sorted(group)) for name, group in groups.items()}


def _apply(rules, data):
    for pattern, replacement in rules:
        data = re.sub(pattern, replacement, data)
    return data


def _without_local_names(data):
    """An object's sections and relocations. The manual tells that GHC's timing renumbers its symbols."""
    with NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        listing = subprocess.run(["objdump", "-sr", file.name], capture_output=True).stdout
    return re.sub(rb"\b[a-z][0-9A-Za-z]{2,4}_str\b", b"LOCAL", listing.partition(b"file format")[2]) or data


def _outline_of_trace(data):
    """Which events a trace has depends on their times. Whether it keeps short ones is the user's choice."""
    if not data.startswith(b'{"traceEvents"'):
        return None
    try:
        events = json.loads(data)["traceEvents"]
    except ValueError:
        return b"a trace that was cut short"
    spans = [event for event in events if event["ph"] == "X" and not event["name"].startswith("Total ")]
    return b"a trace with short spans" if any(span["dur"] < 400 for span in spans) else b"a trace"
