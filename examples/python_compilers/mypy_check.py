"""mypy checks a generated module, and the parts of the standard library that it imports.

passtime run -- python mypy_check.py [MYPY FLAGS...]
"""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from mypy.main import main

HEAD = "import argparse, asyncio, json, logging\n"
PART = """
class Node{number}:
    def __init__(self, key: int, rest: "Node{number} | None" = None) -> None:
        self.key = key
        self.rest = rest

    def total(self) -> int:
        node: Node{number} | None = self
        result = 0
        while node is not None:
            result += node.key
            node = node.rest
        return result

def index{number}(words: list[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {{}}
    for place, word in enumerate(sorted(words, key=lambda each: len(each))):
        try:
            places.setdefault(word.lower(), []).append(place + int(json.loads(word)))
        except ValueError:
            logging.info("skipped %s", word)
    return places
"""
SOURCE = HEAD + "".join(PART.format(number=number) for number in range(80))


def build(*flags):
    with TemporaryDirectory() as folder, chdir(folder):
        Path("lists.py").write_text(SOURCE)
        main(args=["lists.py", *flags], clean_exit=True)


if __name__ == "__main__":
    build(*sys.argv[1:])
