"""The samples, whichever way they are stored."""

import gzip

from support.reading import SAMPLES

EVERY_SAMPLE = sorted(
    path.relative_to(SAMPLES).as_posix()
    for path in SAMPLES.rglob("*")
    if path.is_file() and path.name != "facts.json" and path.suffix not in (".js", ".md")
)


def bytes_of(name):
    data = (SAMPLES / name).read_bytes()
    return gzip.decompress(data) if name.endswith(".gz") else data


def text_of(name):
    return bytes_of(name).decode()
